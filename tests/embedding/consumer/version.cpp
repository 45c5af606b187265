#include <hsmrpl.h>

int main() { return hsmrpl_abi_version() == HSMRPL_ABI_VERSION ? 0 : 1; }
