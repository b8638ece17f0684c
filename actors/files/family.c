/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_csv_reader_class, epi_csv_writer_class, epi_line_reader_class,
    epi_line_writer_class;

const epi_class *const epi_files_actors[] = {
    &epi_csv_reader_class,
    &epi_csv_writer_class,
    &epi_line_reader_class,
    &epi_line_writer_class,
    NULL,
};
