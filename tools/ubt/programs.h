/* Where programs are. The caller frees what these return. */
#ifndef UBT_FRONT_PROGRAMS_H
#define UBT_FRONT_PROGRAMS_H

/* What a shell would run for that name, or NULL. */
char *program_find(const char *name);
/* The directory that this program, run as `name`, is really in: the tools are beside it. */
char *program_directory(const char *name);

#endif
