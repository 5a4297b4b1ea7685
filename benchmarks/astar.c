/* The peer for Moving AI queries: textbook A* with a binary heap and the octile bound.
 * 26 neighbours, no corner cutting. Stamps spare it any clearing between queries. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct { double bound; int32_t cell; } Entry;

static Entry *heap;
static size_t size, room;

static void push(Entry entry) {
    if (size == room) heap = realloc(heap, (room = 2 * room + 1024) * sizeof *heap);
    size_t at = size++;
    for (; at && entry.bound < heap[(at - 1) / 2].bound; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static Entry pop(void) {
    Entry least = heap[0], last = heap[--size];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && heap[child + 1].bound < heap[child].bound;
        if (last.bound <= heap[child].bound) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return least;
}

static double octile(int a, int b, int c) {
    a = abs(a), b = abs(b), c = abs(c);
    int most = a > b ? (a > c ? a : c) : (b > c ? b : c);
    int least = a < b ? (a < c ? a : c) : (b < c ? b : c);
    int middle = a + b + c - most - least;
    return least * sqrt(3) + (middle - least) * sqrt(2) + (most - middle);
}

/* `open` has a border of rock. A query is the flat indices of its start and its goal. */
void answer(const uint8_t *open, int cells, int level, int row, const int32_t *queries, int count,
            double *lengths) {
    const double step[] = {0, 1, sqrt(2), sqrt(3)};
    double *distance = malloc(cells * sizeof *distance);
    uint32_t *stamp = calloc(cells, sizeof *stamp);
    for (int query = 0; query < count; query++) {
        int start = queries[2 * query], goal = queries[2 * query + 1];
        uint32_t seen = 2 * query + 1, closed = seen + 1;
        lengths[query] = INFINITY;
        size = 0, distance[start] = 0, stamp[start] = seen;
        push((Entry){0, start});
        while (size) {
            int cell = pop().cell;
            if (stamp[cell] == closed) continue;
            stamp[cell] = closed;
            if (cell == goal) {
                lengths[query] = distance[cell];
                break;
            }
            int x = cell / level - goal / level, y = cell % level / row - goal % level / row,
                z = cell % row - goal % row;
            for (int a = -1; a <= 1; a++)
                for (int b = -1; b <= 1; b++)
                    for (int c = -1; c <= 1; c++) {
                        int p = a * level, q = b * row, next = cell + p + q + c;
                        if (!open[next] || stamp[next] == closed) continue;
                        double through = distance[cell] + step[a * a + b * b + c * c];
                        if (stamp[next] == seen && distance[next] <= through) continue;
                        if (!(open[cell + p] && open[cell + q] && open[cell + c] &&
                              open[cell + p + q] && open[cell + p + c] && open[cell + q + c]))
                            continue;
                        distance[next] = through, stamp[next] = seen;
                        push((Entry){through + octile(x + a, y + b, z + c), next});
                    }
        }
    }
    free(distance), free(stamp);
}
