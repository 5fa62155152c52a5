// What this program was built from. The build generates the definitions.
#ifndef OX_BASE_VERSION_H
#define OX_BASE_VERSION_H

extern const char ox_version[];
extern const char ox_commit[];
extern const char ox_build[]; // the compilers and GPU architectures

extern const char ox_version_and_commit[];

#endif
