// nanobind's own library, which is built from its source with each extension.
#include <nb_combined.cpp>
