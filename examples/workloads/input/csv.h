#ifndef CSV_H
#define CSV_H

#include "source.h"
#include "table.h"

struct table read_csv(struct source *source, struct table_layout layout);

#endif
