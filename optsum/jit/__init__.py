"""Every use of the compiler: kernels, their cache and the solving clock."""
