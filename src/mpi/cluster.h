/* The task runner's second back end. Every rank runs the same commands on its own copy of the
 * table; the tasks of each stream are dealt out, and every result goes to every rank, so all stay
 * in step. MPI's default handler ends the whole job on any error, so calls are not checked. */
#pragma once

#include "base/tasks.h"

typedef struct {
    int rank, size;
    bool parted; /* the ranks have disagreed, and will not meet again */
} Cluster;

typedef enum { MEET_STREAM, MEET_REPORT, MEET_END } MeetingPoint;

/* What a rank brings to a meeting. All must bring the same. */
typedef struct {
    MeetingPoint point;
    uint64_t work;        /* identifies the command or stream */
    uint64_t data;        /* identifies the table */
    const Error *failure; /* or NULL */
} Position;

/* Waits for every rank. False, naming a rank, if one is somewhere else or has failed alone. */
bool cluster_meet(Cluster *cluster, const Position *position, Error *error);

StreamBackEnd cluster_stream;
