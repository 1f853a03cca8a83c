// Never run: gcc gives these inlined functions no linkage name.
#define INLINED inline __attribute__((always_inline))
#define LAMBDA(factor) [](unsigned value) __attribute__((always_inline)) { sink = value * factor; }

extern volatile unsigned sink;
volatile unsigned sink;

namespace
{
struct reader {
    INLINED void step() const;
};

INLINED void reader::step() const
{
    sink = sink + 3;
}
} // namespace

namespace text
{
static INLINED void step()
{
    sink = sink + 5;
}

extern "C" INLINED void plain()
{
    sink = sink + 7;
}

static INLINED void parse()
{
    const auto first = LAMBDA(11);
    const auto second = LAMBDA(13);

    second(sink);
    first(sink);
}
} // namespace text

extern "C" void entry()
{
    struct local {
        static INLINED void step()
        {
            LAMBDA(17)(sink);
        }
    };

    reader{}.step();
    text::step();
    text::plain();
    text::parse();
    local::step();
}
