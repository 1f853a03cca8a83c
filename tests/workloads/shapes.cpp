// Names of the kinds that C++ has: namespaces, templates, overloads, operators and lambdas.
#include "tests/workloads/spin.h"

namespace shapes {
template <typename Number, int Sides> struct Polygon {
    void operator+=(Number) { SPIN(); }
};

void draw(double)
{
    Polygon<int, 3>() += 1;
}

void draw(const char *)
{
    [](int) { SPIN(); }(1);
}
}

namespace {
void hidden(long)
{
    shapes::draw(1.0);
    shapes::draw("");
}
}

int main()
{
    hidden(1);
}
