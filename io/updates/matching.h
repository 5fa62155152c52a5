// Telling which of a run's inputs are those that the resume log knows, and where each goes on.
// docs/checkpoints.md has the rules.
#ifndef OX_IO_UPDATES_MATCHING_H
#define OX_IO_UPDATES_MATCHING_H

#include "io/updates/resume_log.h"

// Gives each file its entry and its start, and refuses files that would not end as one run. Pipes
// are left unread. Appends warnings to `remarks`, each ended by a zero byte.
ox_status ox_resume_log_match(ox_resume_log *resume_log, const ox_update_files *list,
                              ox_text *remarks);

// Then, for a first run that is to be resumed, once the graph says how updates are read: refuses a
// file beside its copy, as later runs will.
ox_status ox_resume_log_check_copies(ox_resume_log *resume_log, ox_update_settings settings);

typedef enum { OX_CHECKPOINT_STANDS, OX_BATCH_TAKEN_BACK, OX_AWAITS_PIPE } ox_reopening;

// Then: whether the checkpoint's open batch goes on. If so, the resume log returns to before it,
// and the caller must too. Only a pipe may be able to tell, for which this waits at most so long.
// Call it until it has another answer than that, or else free the resume log.
ox_status ox_resume_log_reopen(ox_resume_log *resume_log, double seconds, ox_reopening *answer);

// For the reader, when it comes to a pipe: does for that what the first does for a file. It may
// wait.
ox_status ox_resume_log_match_pipe(ox_resume_log *resume_log, ox_resume_file *file,
                                   ox_text *remarks);
// Whether an input that the reader has yet to come to may have updates for it. It does not wait.
bool ox_resume_file_may_add(const ox_resume_file *file, ox_update_settings settings);

#endif
