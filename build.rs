//! With the `header` feature, writes the C header into `OUT_DIR`. `tests/header.rs` compares it
//! with the one in `include/`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "header")]
    write_header();
}

#[cfg(feature = "header")]
fn write_header() {
    println!("cargo::rerun-if-changed=src/ffi\ncargo::rerun-if-changed=cbindgen.toml");
    let folder = std::env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid"))
        .with_src("src/ffi/mod.rs")
        .generate()
        .expect("cbindgen can read src/ffi")
        .write_to_file(format!("{folder}/hsmrpl.h"));
}
