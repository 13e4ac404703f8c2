/* A consistent copy of a file that a server may be writing. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/sqlite/sqlite.h"

static int copy_into(const char *path, const char *empty_file, struct error *err)
{
    struct sql *sql = sqlite_connect(path, ROLE_MEMBER, err);
    if (!sql)
        return -1;
    if (sql_query_int(sql, "PRAGMA application_id", NO_VALUES) != APPLICATION_ID)
        sql_fail(sql, ERROR_FAILED, "%s is not a Tidemark database", path);
    sql_run(sql, "VACUUM INTO ?1", VALUES(sql_text(empty_file)));
    int status = sql_finish(sql, err);
    sqlite_disconnect(sql);
    return status;
}

/* Under another name first, so that a copy that was cut short is never taken for a backup. */
int sqlite_backup(const char *path, const char *destination, struct error *err)
{
    if (access(destination, F_OK) == 0)
        return error_set(err, ERROR_CONFLICT, "%s already exists; a backup never overwrites",
                         destination);
    char *partial =
        must_format("%s%s.partial-XXXXXX", *destination == '/' ? "" : "./", destination);
    int file = mkostemp(partial, O_CLOEXEC);
    int status = file < 0 ? 0 : copy_into(path, partial, err);
    if (status == 0 && (file < 0 || fsync(file) < 0 || rename(partial, destination) < 0))
        status = error_set(err, ERROR_FAILED, "writing %s: %s", destination, strerror(errno));
    if (file >= 0 && status < 0)
        unlink(partial);
    if (file >= 0)
        close(file);
    free(partial);
    return status;
}
