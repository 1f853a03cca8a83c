/* Finds the program or the library that a uprobe names without a directory. */
#ifndef UBT_TOOL_BPF_SEARCH_H
#define UBT_TOOL_BPF_SEARCH_H

/* The path of the first that is code for this machine, to free; or NULL. */
char *search_for_binary(const char *name);

#endif
