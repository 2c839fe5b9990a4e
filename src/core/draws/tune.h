#pragma once
#include <cstdlib>
#include <cstdio>
#define tune(name, value) ([] { static const double v = std::getenv(name) ? std::atof(std::getenv(name)) : (value); return v; }())
