/* Keeps what changes inside the instants of a run, for as long as there is room. */
#include "output/recording/recording.h"

#include <stdio.h>

enum { MOST_INSTANTS = 600, MOST_CHANGES = 24000, MOST_WIRE_CHANGES = 24000 };

bool epi_instants_are_full(const epi_recording *recording) {
    return recording->is_cut || (recording->serial && !recording->is_keeping);
}

static int changes_kept(const epi_recording *rec) { return rec->changes.count - rec->wire_changes; }

static epi_instant *last_instant(const epi_recording *rec) {
    return &rec->instants.items[rec->instants.count - 1];
}

static void drop_last_instant(epi_recording *rec) {
    rec->changes.count = last_instant(rec)->first;
    rec->wire_changes -= last_instant(rec)->wires;
    rec->instants.count--;
}

/* Only events, all at one microstep, which a plot shows as well. */
static bool is_plain(const epi_recording *rec, const epi_instant *instant) {
    const epi_change *changes = &rec->changes.items[instant->first], *first = NULL;
    for (const epi_change *c = changes; c < changes + instant->count; c++) {
        if (c->track->is_wire) continue;
        if (!first) first = c;
        if (c->microstep != first->microstep) return false;
    }
    return true;
}

/* Plain instants get only a third of the room, so that a clock cannot crowd out the others. */
static void open_instant(epi_recording *rec, epi_time time) {
    rec->is_keeping = !epi_instants_are_full(rec) && changes_kept(rec) < MOST_CHANGES;
    rec->instants_seen++;
    rec->serial++;
    rec->latest_instant = time;
    if (!rec->is_keeping) return;
    const bool is_tight =
        rec->instants.count > MOST_INSTANTS / 3 || changes_kept(rec) > MOST_CHANGES / 3;
    if (is_tight && is_plain(rec, last_instant(rec))) drop_last_instant(rec);
    const double seconds = epi_shown_seconds(time, rec->run->resolution);
    rec->is_keeping = rec->instants.count < MOST_INSTANTS;
    if (rec->is_keeping)
        EPI_APPEND(rec->cx, rec->instants, (epi_instant){seconds, rec->changes.count});
}

/* Returns whether there is room for the track's changes. */
static bool enter_instant(epi_recording *rec, const epi_track *track, epi_time time) {
    if (track->is_wire && epi_instants_are_full(rec)) return false;
    if (!rec->serial || time != rec->latest_instant) open_instant(rec, time);
    rec->is_cut |= rec->is_keeping && changes_kept(rec) >= MOST_CHANGES;
    if (!rec->is_keeping || rec->is_cut) return false;
    last_instant(rec)->lacks_wires |= track->is_wire && rec->wire_changes >= MOST_WIRE_CHANGES;
    return !track->is_wire || !last_instant(rec)->lacks_wires;
}

static void add_change(epi_recording *rec, epi_change change) {
    EPI_APPEND(rec->cx, rec->changes, change);
    last_instant(rec)->count++;
    last_instant(rec)->wires += change.track->is_wire;
    rec->wire_changes += change.track->is_wire;
}

/* Gives a track its first entry in the instant: what it came with. */
static void introduce(epi_recording *rec, epi_track *track, epi_datum before, epi_time time) {
    const bool was_there = track->tag.time == time || (track->flows && !track->is_dense);
    if (track->samples && was_there && track->instant != rec->serial)
        add_change(rec, (epi_change){track, track->flows ? -1 : 0, before, .lasts = track->flows});
    track->instant = rec->serial;
}

static void add_absence(epi_recording *rec, epi_track *track) {
    add_change(rec, (epi_change){track, track->tag.microstep + 1, {NAN}, .is_absent = true});
}

void epi_instants_close(epi_recording *rec) {
    const epi_tag last = rec->reached;
    if (!last.microstep || epi_instants_are_full(rec)) return;
    for (int i = 0; i < rec->tracks.count; i++) {
        epi_track *track = rec->tracks.items[i];
        if (!track->is_dense || !track->flows || track->tag.time != last.time ||
            track->tag.microstep >= last.microstep || !enter_instant(rec, track, last.time))
            continue;
        introduce(rec, track, track->latest, last.time);
        add_absence(rec, track);
    }
    const bool is_open = rec->instants.count && rec->latest_instant == last.time && rec->is_keeping;
    if (!is_open || last_instant(rec)->wires < last_instant(rec)->count) return;
    drop_last_instant(rec);
    rec->instants_seen--;
    rec->latest_instant = EPI_NEVER;
}

static bool is_same(const epi_datum *a, const epi_datum *b) {
    return epi_same(a->text, b->text) &&
           (a->number == b->number || (isnan(a->number) && isnan(b->number)));
}

void epi_instants_note(epi_recording *rec, epi_track *track, epi_tag tag, double number,
                       const char *text, const epi_node *transition) {
    if (tag.time != rec->reached.time) epi_instants_close(rec);
    if (tag.time != rec->reached.time || tag.microstep > rec->reached.microstep) rec->reached = tag;
    if (!tag.microstep && !text) {
        track->latest.number = number;
        track->latest.text[0] = '\0';
        return;
    }
    const epi_datum before = track->latest;
    track->latest = (epi_datum){number};
    if (text) snprintf(track->latest.text, EPI_BRIEF, "%s", text);
    if (!tag.microstep || !epi_time_is_finite(tag.time)) return;
    const bool is_near = track->samples && track->tag.time == tag.time;
    const bool has_lapsed =
        track->is_dense && (!is_near || track->tag.microstep + 1 < tag.microstep);
    const bool continues = track->flows && track->samples && !has_lapsed;
    if (continues && !transition && is_same(&before, &track->latest)) return;
    if (!enter_instant(rec, track, tag.time)) return;
    introduce(rec, track, before, tag.time);
    if (has_lapsed && is_near && track->flows) add_absence(rec, track);
    add_change(rec,
               (epi_change){track, tag.microstep, track->latest, false, track->flows, transition});
}
