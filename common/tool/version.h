/* The release. The Makefile reads it from here too. */
#ifndef UBT_TOOL_VERSION_H
#define UBT_TOOL_VERSION_H

#define UBT_VERSION "0.1.0"

#endif
