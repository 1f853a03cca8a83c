/*
 * Joins JavaScript modules into a page's one script, since SVG cannot load modules. So an import
 * takes one line, a module comes after those that it imports, and no two declare the same name.
 */
#ifndef UBT_PICTURE_PAGE_SCRIPT_H
#define UBT_PICTURE_PAGE_SCRIPT_H

#include "common/io/output.h"

/* The modules of this folder, and then `own`, which ends with NULL. */
void picture_put_script(struct output *out, const unsigned char *const *own);

#endif
