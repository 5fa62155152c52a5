# Runs at every build, and rewrites OUT only when the commit has changed.
execute_process(
  COMMAND git -C ${SOURCE} --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT)
  set(COMMIT "unknown commit")
endif()
configure_file(${SOURCE}/src/base/version.c.in ${OUT} @ONLY)
