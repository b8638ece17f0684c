/* Runs the model as `epicycle run` would, into a private folder. */
#include "cli/view/view.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern const cli_command cli_run_command;

/* How long a cancelled run has to write its report, in seconds. */
static const double GRACE = 5;
enum { MOST_WATCHED = 1024 };

/* What a run tells as it goes. Pages that are never touched take no memory. */
struct view_news {
    _Atomic double progress;
    atomic_int count;
    struct {
        char path[PATH_MAX];
        struct stat entry; /* zero if it was missing */
    } files[MOST_WATCHED];
};

epicycle_status view_site_open(view_site *site, const cli_line *line) {
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !*temporary) temporary = "/tmp";
    *site = (view_site){line};
    unsigned char random[VIEW_SECRET_BYTES];
    if (getentropy(random, sizeof random) != 0) return cli_error("cannot draw a secret");
    for (size_t i = 0; i < sizeof random; i++) snprintf(site->secret + 2 * i, 3, "%02x", random[i]);
    snprintf(site->folder, sizeof site->folder, "%s/epicycle-XXXXXX", temporary);
    return mkdtemp(site->folder) ? EPICYCLE_OK : cli_error("cannot make a folder in %s", temporary);
}

void view_site_close(view_site *site) {
    for (int i = 0; i < VIEW_MOST_JOBS; i++) view_job_drop(site, &site->jobs[i]);
    DIR *folder = opendir(site->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) closedir(folder);
    rmdir(site->folder);
}

const char *view_job_file(const view_site *site, const view_job *job, const char *kind,
                          char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%d-%.16s", site->folder, (int)(job - site->jobs), kind);
    return path;
}

void view_job_drop(const view_site *site, view_job *job) {
    static const char *const kinds[] = {"report.html", "messages", "parameters"};
    if (!job->id) return;
    if (job->child && kill(job->child, SIGKILL) == 0) waitpid(job->child, NULL, 0);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        unlink(view_job_file(site, job, kinds[i], (char[PATH_MAX]){0}));
    munmap(job->news, sizeof *job->news);
    *job = (view_job){0};
}

view_job *view_job_find(view_site *site, int id) {
    for (view_job *job = site->jobs; id && job < site->jobs + VIEW_MOST_JOBS; job++)
        if (job->id == id) {
            job->asked_at = cli_seconds();
            return job;
        }
    return NULL;
}

/* In the child */

static void note_file(void *user, const char *path) {
    struct view_news *news = user;
    const int count = news->count;
    for (int i = 0; i < count; i++)
        if (strcmp(news->files[i].path, path) == 0) return;
    if (count == MOST_WATCHED) return;
    snprintf(news->files[count].path, PATH_MAX, "%s", path);
    stat(path, &news->files[count].entry);
    news->count++;
}

static void note_progress(void *news, double part) { ((struct view_news *)news)->progress = part; }

/* They come from the model without the page's edits, which may no longer suit it. */
static void write_parameters(const cli_line *line, const char *path) {
    cli_setup setup;
    if (!cli_begin(&setup, line)) {
        epicycle_model_on_problem(setup.model, NULL, NULL);
        const bool is_valid = !epicycle_model_load_file(setup.model, line->operand);
        FILE *file = is_valid || epicycle_model_parameter(setup.model, 0, NULL, NULL)
                         ? fopen(path, "w")
                         : NULL;
        const char *name, *text, *doc;
        for (int i = 0; file && (name = epicycle_model_parameter(setup.model, i, &text, &doc)); i++)
            fprintf(file, "%s%c%s%c%s%c", name, 0, text, 0, doc ? doc : "", 0);
        if (file) fclose(file);
    }
    cli_end(&setup);
}

/* The page's options come after those of the command line, and so win. */
static epicycle_status run_model(const view_site *site, const view_job *job, char **options) {
    const cli_line *given = site->line;
    char path[PATH_MAX];
    size_t count = 0;
    while (options[count]) count++;
    cli_line line = {&cli_run_command, given->operand, .count = given->count,
                     .watcher = &(cli_watcher){job->news, note_file, note_progress}};
    line.given = cli_resize(NULL, (size_t)given->count + count + 2, sizeof *line.given);
    memcpy(line.given, given->given, (size_t)given->count * sizeof *line.given);
    view_job_file(site, job, "report.html", path);
    epicycle_status status = cli_parse(&line, (char *[]){"--quiet", "--output", path, NULL});
    if (!status) status = cli_parse(&line, options);
    if (!status) status = cli_run_command.main(&line);
    free(line.given);
    return status;
}

_Noreturn static void be_child(const view_site *site, const view_job *job, char **options) {
    char path[PATH_MAX];
    signal(SIGHUP, SIG_DFL);
    cli_catch_interrupts(NULL);
    const int messages =
        open(view_job_file(site, job, "messages", path), O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (dup2(messages, STDERR_FILENO) < 0) _exit(EPICYCLE_BAD_USAGE);
    /* The server's sockets must close when it closes them. */
    for (int descriptor = STDERR_FILENO + 1; descriptor < FD_SETSIZE; descriptor++)
        close(descriptor);
    write_parameters(site->line, view_job_file(site, job, "parameters", path));
    if (ftruncate(STDERR_FILENO, 0) != 0) _exit(EPICYCLE_BAD_USAGE); /* the run says it again */
    _exit((int)run_model(site, job, options));
}

/* In the server */

view_job *view_job_start(view_site *site, char **options) {
    view_job *job = site->jobs;
    for (int i = 0; i < VIEW_MOST_JOBS; i++)
        if (site->jobs[i].asked_at < job->asked_at) job = &site->jobs[i];
    view_job_drop(site, job);
    struct view_news *news =
        mmap(NULL, sizeof *news, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (news == MAP_FAILED) return NULL;
    const double now = cli_seconds();
    *job = (view_job){++site->last_id, .began = now, .asked_at = now, .news = news};
    note_file(news, site->line->operand);
    const pid_t child = fork();
    if (child == 0) be_child(site, job, options);
    if (child < 0) view_job_drop(site, job);
    if (child < 0) return NULL;
    job->child = child;
    return job;
}

void view_job_cancel(view_job *job) {
    if (!job->child || job->cancelled_at) return;
    job->cancelled_at = cli_seconds();
    kill(job->child, SIGINT);
}

double view_job_progress(const view_job *job) { return job->news->progress; }

/* An editor may save by replacing the file, which is then missing for a moment. */
bool view_job_is_stale(const view_job *job) {
    for (int i = 0; i < job->news->count; i++) {
        const struct stat *known = &job->news->files[i].entry;
        struct stat now;
        if (stat(job->news->files[i].path, &now) == 0 &&
            (now.st_ino != known->st_ino || now.st_size != known->st_size ||
             now.st_mtim.tv_sec != known->st_mtim.tv_sec ||
             now.st_mtim.tv_nsec != known->st_mtim.tv_nsec))
            return true;
    }
    return false;
}

void view_site_poll(view_site *site) {
    for (view_job *job = site->jobs; job < site->jobs + VIEW_MOST_JOBS; job++) {
        int outcome;
        if (!job->child) continue;
        if (job->cancelled_at && cli_seconds() > job->cancelled_at + GRACE)
            kill(job->child, SIGKILL);
        if (waitpid(job->child, &outcome, WNOHANG) != job->child) continue;
        const int killed = job->cancelled_at ? EPICYCLE_INTERRUPTED : EPICYCLE_RUN_FAILED;
        job->child = 0;
        job->status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : killed;
        job->seconds = cli_seconds() - job->began;
    }
}
