/* Keeps what changes inside the first instants of a run. */
#include "output/recording/recording.h"

#include <stdio.h>

enum { MOST_INSTANTS = 400, MOST_CHANGES = 24000 };

bool epi_instants_are_full(const epi_recording *recording) {
    return recording->instants_seen > recording->instants.count ||
           recording->changes.count >= MOST_CHANGES;
}

static void open_instant(epi_recording *rec, epi_time time) {
    const bool has_room = !epi_instants_are_full(rec) && rec->instants.count < MOST_INSTANTS;
    rec->instants_seen++;
    rec->latest_instant = time;
    if (has_room)
        EPI_APPEND(
            rec->cx, rec->instants,
            (epi_instant){epi_shown_seconds(time, rec->run->resolution), rec->changes.count});
}

static void add_change(epi_recording *rec, epi_change change) {
    EPI_APPEND(rec->cx, rec->changes, change);
    rec->instants.items[rec->instants.count - 1].count++;
}

static bool is_same(const epi_datum *a, const epi_datum *b) {
    return epi_same(a->text, b->text) &&
           (a->number == b->number || (isnan(a->number) && isnan(b->number)));
}

void epi_instants_note(epi_recording *rec, epi_track *track, epi_tag tag, double number,
                       const char *text) {
    if (!tag.microstep && !text) {
        track->latest.number = number;
        track->latest.text[0] = '\0';
        return;
    }
    const epi_datum before = track->latest;
    track->latest = (epi_datum){number};
    if (text) snprintf(track->latest.text, EPI_BRIEF, "%s", text);
    const bool continues = track->holds && track->samples;
    if (continues && is_same(&before, &track->latest)) return;
    if (!tag.microstep || !epi_time_is_finite(tag.time)) return;
    if (!rec->instants_seen || tag.time != rec->latest_instant) open_instant(rec, tag.time);
    if (epi_instants_are_full(rec)) {
        rec->is_cut |= rec->instants_seen == rec->instants.count;
        return;
    }
    if (continues && track->instant != rec->instants_seen)
        add_change(rec, (epi_change){track, -1, before});
    track->instant = rec->instants_seen;
    add_change(rec, (epi_change){track, tag.microstep, track->latest});
}
