#include "formats/symbol_file.h"

#include "common/base/diag.h"
#include "common/io/unpack.h"
#include "formats/listing/listing.h"
#include "formats/reader.h"

void symbol_file_load(const char *path, struct symbols *symbols)
{
    struct input *in = input_open(path);

    input_unpack(in);

    const char *content = describe_content(in);

    if (reader_for(in))
        fail("%s: found %s, not a symbol map; are the arguments swapped? "
             "Use: ubt-read %s | ubt-symbolize -m System.map",
             in->name, content, in->name);
    listing_read(in, symbols);
    symbols_finish(symbols);
    if (symbols->list.count == 0)
        fail("%s: found %s with no code symbols; expected lines such as '00001040 T main', "
             "as in System.map",
             in->name, content);
    input_close(in);
}
