#include "engine/context.h"

#include <stdarg.h>
#include <stdio.h>

ox_device_choice ox_context_device(const ox_context *context) {
    const oxbow_context_options *options = &context->options;
    return (ox_device_choice){(ox_backend_choice)options->backend, options->has_device,
                              options->device, options->stream};
}

static void make_line(const ox_context *context, const char *format, va_list arguments,
                      char line[OX_MESSAGE_BYTES]) {
    char marked[OX_MESSAGE_BYTES], filled[OX_MESSAGE_BYTES];
    ox_mark_options(format, marked);
    vsnprintf(filled, sizeof filled, marked, arguments);
    ox_spell_options(filled, &context->comm.spelling, line);
}

static void log_text(ox_context *context, oxbow_log_level level, const char *text) {
    if (context->options.log == NULL || context->comm.rank != 0)
        return;
    pthread_mutex_lock(&context->lock);
    context->options.log(context->options.user, level, text);
    pthread_mutex_unlock(&context->lock);
}

void ox_say(ox_context *context, const char *format, ...) {
    char line[OX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    make_line(context, format, arguments, line);
    va_end(arguments);
    log_text(context, OXBOW_NOTE, line);
}

void ox_warn(ox_context *context, const char *format, ...) {
    char line[OX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    make_line(context, format, arguments, line);
    va_end(arguments);
    log_text(context, OXBOW_WARNING, line);
}

void ox_warn_of_each(ox_context *context, const ox_text *warnings) {
    OX_EACH_STRING (warning, warnings)
        ox_warn(context, "%s", warning);
}

ox_status ox_report(ox_context *context, ox_text *lines) {
    log_text(context, OXBOW_REPORT, ox_text_string(lines));
    lines->length = 0;
    return lines->status;
}

static oxbow_answer call_progress(ox_context *context, const oxbow_progress *progress) {
    if (context->options.progress == NULL)
        return OXBOW_CONTINUE;
    pthread_mutex_lock(&context->lock);
    const oxbow_answer answer = context->options.progress(context->options.user, progress);
    pthread_mutex_unlock(&context->lock);
    return answer;
}

oxbow_answer ox_progress(ox_context *context, oxbow_progress progress, const char *format, ...) {
    char line[OX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    make_line(context, format, arguments, line);
    va_end(arguments);
    progress.text = context->comm.rank == 0 ? line : NULL;
    return call_progress(context, &progress);
}

oxbow_answer ox_ask(ox_context *context) {
    return call_progress(context, &(oxbow_progress){.done = -1});
}
