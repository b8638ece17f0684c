/* Runs the model as `epicycle run` would, into a private folder. */
#include "cli/view/view.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern const cli_command cli_run_command;

/* How long a cancelled run has to write its report, in seconds. */
static const double GRACE = 5;

epicycle_status view_job_open(view_job *job, const cli_line *line) {
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !*temporary) temporary = "/tmp";
    *job = (view_job){line};
    unsigned char random[VIEW_SECRET_BYTES];
    if (getentropy(random, sizeof random) != 0) return cli_error("cannot draw a secret");
    for (size_t i = 0; i < sizeof random; i++) snprintf(job->secret + 2 * i, 3, "%02x", random[i]);
    snprintf(job->folder, sizeof job->folder, "%s/epicycle-XXXXXX", temporary);
    if (!mkdtemp(job->folder)) return cli_error("cannot make a folder in %s", temporary);
    snprintf(job->report, sizeof job->report, "%s/report.html", job->folder);
    snprintf(job->draft, sizeof job->draft, "%s/draft.html", job->folder);
    snprintf(job->messages, sizeof job->messages, "%s/messages", job->folder);
    return EPICYCLE_OK;
}

static void abandon(view_job *job) {
    if (job->child && kill(job->child, SIGKILL) == 0) waitpid(job->child, NULL, 0);
    job->child = 0;
    unlink(job->draft);
    unlink(job->messages);
}

void view_job_close(view_job *job) {
    abandon(job);
    view_job_forget_edits(job);
    free(job->edits);
    DIR *folder = opendir(job->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) closedir(folder);
    rmdir(job->folder);
}

void view_job_forget_edits(view_job *job) {
    while (job->edit_count) free(job->edits[--job->edit_count]);
}

bool view_job_edit(view_job *job, const char *option, const char *value) {
    if (strcmp(option, "set") != 0 && strcmp(option, "solver") != 0 &&
        strcmp(option, "stop-time") != 0)
        return false;
    const size_t size = strlen(option) + strlen(value) + sizeof "--=";
    char *word = cli_resize(NULL, size, 1);
    snprintf(word, size, "--%s=%s", option, value);
    job->edits = cli_resize(job->edits, (size_t)job->edit_count + 1, sizeof *job->edits);
    job->edits[job->edit_count++] = word;
    return true;
}

/* The page's options come after those of the command line, and so win. */
static epicycle_status run_model(view_job *job) {
    const cli_line *given = job->line;
    char *own[] = {"--quiet", "--output", job->draft, NULL};
    cli_line line = {&cli_run_command, given->operand, .count = given->count};
    line.given =
        cli_resize(NULL, (size_t)given->count + (size_t)job->edit_count + 2, sizeof *line.given);
    memcpy(line.given, given->given, (size_t)given->count * sizeof *line.given);
    epicycle_status status = cli_parse(&line, own);
    for (int i = 0; !status && i < job->edit_count; i++)
        status = cli_parse(&line, (char *[]){job->edits[i], NULL});
    if (!status) status = cli_run_command.main(&line);
    free(line.given);
    return status;
}

_Noreturn static void be_child(view_job *job) {
    cli_catch_interrupts(NULL);
    const int messages = open(job->messages, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (dup2(messages, STDERR_FILENO) < 0) _exit(EPICYCLE_BAD_USAGE);
    /* The server's sockets must close when it closes them. */
    for (int descriptor = STDERR_FILENO + 1; descriptor < FD_SETSIZE; descriptor++)
        close(descriptor);
    _exit((int)run_model(job));
}

static void end(view_job *job, int status) {
    job->child = 0;
    job->status = status;
    job->seconds = cli_seconds() - job->began;
    job->runs++;
}

void view_job_start(view_job *job) {
    abandon(job);
    job->began = cli_seconds();
    job->cancelled_at = 0;
    job->child = fork();
    if (job->child == 0) be_child(job);
    if (job->child < 0) end(job, EPICYCLE_RUN_FAILED);
}

void view_job_cancel(view_job *job) {
    if (!job->child || job->cancelled_at) return;
    job->cancelled_at = cli_seconds();
    kill(job->child, SIGINT);
}

void view_job_poll(view_job *job) {
    int outcome;
    if (!job->child) return;
    if (job->cancelled_at && cli_seconds() > job->cancelled_at + GRACE) kill(job->child, SIGKILL);
    if (waitpid(job->child, &outcome, WNOHANG) != job->child) return;
    const int killed = job->cancelled_at ? EPICYCLE_INTERRUPTED : EPICYCLE_RUN_FAILED;
    end(job, WIFEXITED(outcome) ? WEXITSTATUS(outcome) : killed);
    if (WIFEXITED(outcome) && rename(job->draft, job->report) == 0) job->reports++;
}
