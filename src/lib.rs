//! An allocation-free cluster scheduling kernel.

#![no_std]
