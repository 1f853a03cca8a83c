/* The release. */
#ifndef UBT_TOOL_VERSION_H
#define UBT_TOOL_VERSION_H

#define UBT_VERSION "0.1.0"

#endif
