/* Keeps what changes inside the instants of a run, for as long as there is room. */
#include "output/recording/recording.h"

#include <stdio.h>

enum { MOST_INSTANTS = 600, MOST_CHANGES = 24000 };

bool epi_instants_are_full(const epi_recording *recording) {
    return recording->is_cut || (recording->instants_seen && !recording->is_keeping);
}

/* Only events, all at one microstep, which a plot shows as well. */
static bool is_plain(const epi_recording *rec, const epi_instant *instant) {
    const epi_change *changes = &rec->changes.items[instant->first];
    for (int i = 1; i < instant->count; i++)
        if (changes[i].microstep != changes[0].microstep) return false;
    return true;
}

/* Plain instants get only a third of the room, so that a clock cannot crowd out the others. */
static void open_instant(epi_recording *rec, epi_time time) {
    rec->is_keeping = !epi_instants_are_full(rec) && rec->changes.count < MOST_CHANGES;
    rec->instants_seen++;
    rec->latest_instant = time;
    if (!rec->is_keeping) return;
    const bool is_tight =
        rec->instants.count > MOST_INSTANTS / 3 || rec->changes.count > MOST_CHANGES / 3;
    if (is_tight && is_plain(rec, &rec->instants.items[rec->instants.count - 1]))
        rec->changes.count = rec->instants.items[--rec->instants.count].first;
    const double seconds = epi_shown_seconds(time, rec->run->resolution);
    rec->is_keeping = rec->instants.count < MOST_INSTANTS;
    if (rec->is_keeping)
        EPI_APPEND(rec->cx, rec->instants, (epi_instant){seconds, rec->changes.count});
}

static void add_change(epi_recording *rec, epi_change change) {
    EPI_APPEND(rec->cx, rec->changes, change);
    rec->instants.items[rec->instants.count - 1].count++;
}

static bool is_same(const epi_datum *a, const epi_datum *b) {
    return epi_same(a->text, b->text) &&
           (a->number == b->number || (isnan(a->number) && isnan(b->number)));
}

static bool enter_instant(epi_recording *rec, epi_time time) {
    if (!rec->instants_seen || time != rec->latest_instant) open_instant(rec, time);
    rec->is_cut |= rec->is_keeping && rec->changes.count >= MOST_CHANGES;
    return rec->is_keeping && !rec->is_cut;
}

/* Gives a track its first entry in the instant: what it came with. */
static void introduce(epi_recording *rec, epi_track *track, epi_datum before, epi_time time) {
    const bool was_there = track->is_dense ? track->tag.time == time : track->holds;
    if (track->samples && was_there && track->instant != rec->instants_seen)
        add_change(rec, (epi_change){track, -1, before});
    track->instant = rec->instants_seen;
}

static void add_absence(epi_recording *rec, epi_track *track) {
    add_change(rec, (epi_change){track, track->tag.microstep + 1, {NAN}, .is_absent = true});
}

void epi_instants_close(epi_recording *rec) {
    const epi_tag last = rec->reached;
    for (int i = 0; last.microstep && i < rec->tracks.count && !epi_instants_are_full(rec); i++) {
        epi_track *track = rec->tracks.items[i];
        if (!track->is_dense || !track->holds || track->tag.time != last.time ||
            track->tag.microstep >= last.microstep || !enter_instant(rec, last.time))
            continue;
        introduce(rec, track, track->latest, last.time);
        add_absence(rec, track);
    }
}

void epi_instants_note(epi_recording *rec, epi_track *track, epi_tag tag, double number,
                       const char *text, const epi_node *transition) {
    if (tag.time != rec->reached.time) epi_instants_close(rec);
    if (tag.time != rec->reached.time || tag.microstep > rec->reached.microstep) rec->reached = tag;
    const epi_datum before = track->latest;
    track->latest.number = number;
    track->latest.text[0] = '\0';
    if (text) snprintf(track->latest.text, EPI_BRIEF, "%s", text);
    if (!tag.microstep || !epi_time_is_finite(tag.time)) return;
    const bool is_near = track->samples && track->tag.time == tag.time;
    const bool has_lapsed =
        track->is_dense && (!is_near || track->tag.microstep + 1 < tag.microstep);
    const bool continues = track->holds && track->samples && !has_lapsed;
    if (continues && !transition && is_same(&before, &track->latest)) return;
    if (!enter_instant(rec, tag.time)) return;
    introduce(rec, track, before, tag.time);
    if (has_lapsed && is_near && track->holds) add_absence(rec, track);
    add_change(rec, (epi_change){track, tag.microstep, track->latest, .transition = transition});
}
