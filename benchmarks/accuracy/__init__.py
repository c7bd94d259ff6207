"""Benchmarks of accuracy. Run each as a module from the folder above this one."""
