/* Paths under another root directory, and which file a path leads to. */
#ifndef UBT_LINUX_PATHS_H
#define UBT_LINUX_PATHS_H

#include "common/source/mapped_file.h"

/*
 * Resolves `path` for a process whose root directory is `root`: neither ".." nor a symbolic link
 * can leave it. An empty root is this process's. The caller frees the result, which is empty if the
 * links form a loop.
 */
char *path_under(const char *root, const char *path);
/* False if either path does not exist. */
bool paths_are_one_file(const char *a, const char *b);

/* The generation of a regular file's inode, or 0 if its file system does not tell. */
uint32_t file_generation(const char *path);

#endif
