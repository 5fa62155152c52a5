// Which file of an archive is meant.
#include <strings.h>

#include "io/streams/files.h"
#include "io/streams/layers.h"

enum { LISTED_NAMES = 12 };

typedef enum { LITTER, UNKNOWN, GRAPH } likeness;

static likeness likeness_of(const char *path) {
    static const char *const endings[] = {".mtx",     "_A.txt", ".gr",       ".graph",
                                          ".graphml", ".e",     "_net.tntp", "RowPtr.txt"};
    const char *name = ox_base_name(path);
    if (name[0] == '.' || strncasecmp(name, "readme", strlen("readme")) == 0 ||
        strncasecmp(name, "license", strlen("license")) == 0)
        return LITTER;
    for (size_t i = 0; i < OX_COUNT_OF(endings); i++)
        if (ox_has_ending(name, endings[i]))
            return GRAPH;
    return strncmp(name, "out.", strlen("out.")) == 0 && !ox_has_suffix(name, ".log") &&
                   !ox_has_suffix(name, ".err")
               ? GRAPH
               : UNKNOWN;
}

// SuiteSparse puts NAME_coord.mtx and the like beside NAME/NAME.mtx.
static bool is_annex(const char *path, const char *main) {
    const size_t stem = strlen(main) - strlen(".mtx");
    return ox_has_suffix(main, ".mtx") && strncmp(path, main, stem) == 0 && path[stem] == '_';
}

static ox_status list_choices(const char *archive, const ox_text *names, likeness least) {
    size_t count = 0;
    ox_set_message("%s holds several files. Choose one, as %s/NAME:", archive, archive);
    OX_EACH_STRING (name, names)
        if (likeness_of(name) >= least && count++ < LISTED_NAMES)
            ox_set_message("%s%s %.60s", ox_message(), count > 1 ? "," : "", name);
    if (count > LISTED_NAMES)
        ox_set_message("%s and %zu more", ox_message(), count - LISTED_NAMES);
    return OX_BAD_INPUT;
}

ox_status ox_choose_member(const char *archive, const ox_text *names, const char **chosen) {
    likeness best = LITTER;
    OX_EACH_STRING (name, names) {
        if (strcmp(name, "xl/workbook.xml") == 0 || strcmp(name, "META-INF/manifest.xml") == 0)
            return OX_REFUSE("%s: " OX_IS_SPREADSHEET, archive);
        const likeness found = likeness_of(name);
        if (found > best || (found == best && best > LITTER && strlen(name) < strlen(*chosen)))
            *chosen = name;
        best = OX_MAX(best, found);
    }
    if (best == LITTER)
        return OX_REFUSE("%s: the archive holds no data", archive);
    OX_EACH_STRING (name, names)
        if (name != *chosen && likeness_of(name) == best && !is_annex(name, *chosen))
            return list_choices(archive, names, best);
    return OX_OK;
}
