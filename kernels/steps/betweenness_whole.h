// Searches of a graph that one device holds whole. A block takes a source through all its levels,
// so a deep graph costs no launches, and as many sources run at once as there are blocks.
#ifndef OX_KERNELS_STEPS_BETWEENNESS_WHOLE_H
#define OX_KERNELS_STEPS_BETWEENNESS_WHOLE_H

#include "kernels/steps/betweenness_visit.h"

typedef struct {
    ox_slice slice;
    ox_records tasks; // names of sources, or changes
    uint64_t groups;  // items; each takes every so-manyth task
    ox_totals totals;
    uint64_t *affected; // for each vertex
} ox_whole_work;

// A block's workspace is this many arrays of a word for each vertex, and two words more.
enum { OX_WHOLE_ARRAYS = 6, OX_LONG_ROW_REACHES = 4 };
enum { OX_FAST_TAIL, OX_FAST_LONG_ROWS };

typedef enum { OX_SPREAD_OUT, OX_SPREAD_IN, OX_COUNT_PATHS, OX_CLOSE, OX_CLOSE_LAST } ox_phase;

OX_ITEM uint32_t *ox_whole_array(const ox_whole_work *work, const ox_lane *lane, uint32_t number) {
    return lane->workspace + (uint64_t)number * work->slice.directory.count;
}

// `team` is the block, or one of its lanes.
OX_ITEM void ox_whole_visit(const ox_whole_work *work, const ox_search *search, ox_phase phase,
                            ox_run run, const ox_lane *team, uint64_t *tally) {
    const bool leads = ox_lane_index(team) == 0;
    tally[OX_SEARCH_WORK] += leads ? run.length : 0;
    if (phase == OX_COUNT_PATHS) {
        const ox_vast paths = ox_count_paths(search, run, team);
        if (leads)
            ox_keep_paths(search, run.tag, paths, tally);
    } else if (phase >= OX_CLOSE) {
        const ox_fixed dependency = ox_depend(search, &work->slice, run, team);
        if (leads)
            ox_close(search, run.tag, dependency, work->totals);
    } else {
        const uint32_t below = search->depth[run.tag] + 1;
        OX_TEAM_FOR (i, run.length, team) {
            uint32_t *depth = &search->depth[run.ends[i]];
            if (*depth == OX_UNSEEN && ox_team_cas32(team, depth, OX_UNSEEN, below) == OX_UNSEEN)
                search->queue[ox_team_add32(team, search->tail, 1)] = run.ends[i];
        }
    }
}

// Lanes take the short rows of a level, and then the block takes each long one.
OX_ITEM void ox_whole_level(const ox_whole_work *work, const ox_search *search, ox_phase phase,
                            uint32_t begin, uint32_t end, ox_lane *lane) {
    const ox_side *side =
        &work->slice.side[phase == OX_SPREAD_IN || phase == OX_COUNT_PATHS ? OX_IN : OX_OUT];
    uint32_t *long_rows = ox_whole_array(work, lane, 4), *counter = lane->fast + OX_FAST_LONG_ROWS;
    ox_lane alone = *lane;
    alone.index = 0;
    alone.size = 1;
    OX_TEAM_FOR (i, end - begin, lane) {
        ox_run run = ox_run_of(side, search->queue[begin + i]);
        run.length = phase == OX_CLOSE_LAST ? 0 : run.length;
        if (run.length > OX_LONG_ROW_REACHES * lane->sizes.reach[OX_THREAD])
            long_rows[ox_team_add32(lane, counter, 1)] = run.tag;
        else
            ox_whole_visit(work, search, phase, run, &alone, lane->tally);
    }
    ox_team_sync(lane);
    const uint32_t count = *counter;
    ox_team_sync(lane);
    if (count == 0)
        return;
    if (ox_lane_index(lane) == 0)
        *counter = 0;
    for (uint32_t i = 0; i < count; i++)
        ox_whole_visit(work, search, phase, ox_run_of(side, long_rows[i]), lane, lane->tally);
    ox_team_sync(lane);
}

OX_ITEM void ox_whole_plant(const ox_whole_work *work, const ox_search *search, ox_name name,
                            const ox_lane *lane) {
    if (ox_lane_index(lane) == 0) {
        const ox_index vertex = search->queue[0] = ox_directory_find(&work->slice.directory, name);
        search->depth[vertex] = 0;
        if (search->paths != NULL)
            search->paths[vertex] = ox_vast_of(1, 0);
        *search->tail = 1;
        lane->fast[OX_FAST_LONG_ROWS] = 0;
    }
    ox_team_sync(lane);
}

// Returns the end of the next level.
OX_ITEM uint32_t ox_whole_spread(const ox_whole_work *work, const ox_search *search, ox_phase phase,
                                 uint32_t begin, uint32_t end, ox_lane *lane) {
    ox_whole_level(work, search, phase, begin, end, lane);
    const uint32_t tail = *search->tail;
    ox_team_sync(lane);
    return tail;
}

OX_ITEM void ox_whole_forget(const ox_search *search, uint32_t count, const ox_lane *lane) {
    OX_TEAM_FOR (i, count, lane)
        search->depth[search->queue[i]] = OX_UNSEEN;
    ox_team_sync(lane);
}

// The search whose depths and queue are arrays `first` and the next.
OX_ITEM ox_search ox_whole_begin(const ox_whole_work *work, const ox_lane *lane, uint32_t first) {
    const ox_search search = {ox_whole_array(work, lane, first), NULL,
                              ox_whole_array(work, lane, first + 1), lane->fast + OX_FAST_TAIL};
    OX_TEAM_FOR (vertex, work->slice.directory.count, lane)
        search.depth[vertex] = OX_UNSEEN;
    ox_team_sync(lane);
    return search;
}

OX_ITEM bool ox_whole_decline(const ox_whole_work *work, ox_lane *lane) {
    return ox_decline(lane, 1, (uint64_t)OX_WHOLE_ARRAYS * work->slice.directory.count + 2);
}

// Heavy item: a group of sources. Adds their dependencies to the totals.
OX_ITEM bool ox_whole_brandes(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    if (lane->tier != OX_BLOCK)
        return ox_whole_decline(work, lane);
    ox_search search = ox_whole_begin(work, lane, 2);
    search.paths = (ox_vast *)(void *)lane->workspace;
    uint32_t *level_ends = ox_whole_array(work, lane, 5);
    for (uint64_t task = group; task < work->tasks.count; task += work->groups) {
        ox_whole_plant(work, &search, (ox_name)work->tasks.data[task], lane);
        uint32_t levels = 0, end = 1;
        for (uint32_t begin = 0; begin < end; levels++) {
            if (ox_lane_index(lane) == 0)
                level_ends[levels] = end;
            const uint32_t next = ox_whole_spread(work, &search, OX_SPREAD_OUT, begin, end, lane);
            ox_whole_level(work, &search, OX_COUNT_PATHS, end, next, lane);
            begin = end;
            end = next;
        }
        if (--levels > 0)
            ox_whole_level(work, &search, OX_CLOSE_LAST, level_ends[levels - 1], end, lane);
        for (; levels > 1; levels--)
            ox_whole_level(work, &search, OX_CLOSE, level_ends[levels - 2], level_ends[levels - 1],
                           lane);
        ox_whole_forget(&search, end, lane);
    }
    return true;
}

// Finds the hops from every vertex to one, and returns how many reach it.
OX_ITEM uint32_t ox_whole_search_back(const ox_whole_work *work, const ox_search *search,
                                      ox_name name, ox_lane *lane) {
    uint32_t end = 1;
    ox_whole_plant(work, search, name, lane);
    for (uint32_t begin = 0; begin < end;) {
        const uint32_t next = ox_whole_spread(work, search, OX_SPREAD_IN, begin, end, lane);
        begin = end;
        end = next;
    }
    return end;
}

// Heavy item: a group of changes. Marks the vertices that they affect as sources.
OX_ITEM bool ox_whole_affect(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    if (lane->tier != OX_BLOCK)
        return ox_whole_decline(work, lane);
    const ox_search to_source = ox_whole_begin(work, lane, 0),
                    to_target = ox_whole_begin(work, lane, 2);
    for (uint64_t task = group; task < work->tasks.count; task += work->groups) {
        const uint64_t *change = ox_record(&work->tasks, task);
        const uint32_t near =
            ox_whole_search_back(work, &to_source, ox_change_end(change, 0), lane);
        const uint32_t far = ox_whole_search_back(work, &to_target, ox_change_end(change, 1), lane);
        OX_TEAM_FOR (i, near, lane) {
            const ox_index vertex = to_source.queue[i];
            if (ox_affects(ox_change_operation(change), to_source.depth[vertex],
                           to_target.depth[vertex]) &&
                ox_load64(&work->affected[vertex]) == 0)
                ox_atomic_or64(&work->affected[vertex], 1);
        }
        ox_team_sync(lane);
        ox_whole_forget(&to_source, near, lane);
        ox_whole_forget(&to_target, far, lane);
    }
    return true;
}

OX_ITEM bool ox_whole_brandes_small(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    return false;
}

OX_ITEM bool ox_whole_affect_small(const ox_whole_work *work, uint64_t group, ox_lane *lane) {
    return false;
}

#endif
