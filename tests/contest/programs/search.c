/* A right solution as it stands. Each -D option below puts one mistake into it. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#ifndef SIDE /* 30 is needed */
#define SIDE 30
#endif
#ifndef QUEUE /* a ring, which silently overwrites when it is too small */
#define QUEUE (1 << 20)
#endif
#ifndef FAR /* stands for infinity */
#define FAR 1000000
#endif
#ifndef DIRECTIONS
#define DIRECTIONS 6
#endif
#ifndef UNIT
#define UNIT "minute(s)"
#endif

typedef struct { int level, row, column, minutes; } Visit;

static const int steps[6][3] = {{0, 0, 1}, {0, 0, -1}, {0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}};
static char cells[SIDE][SIDE][SIDE], seen[SIDE][SIDE][SIDE];
static Visit queue[QUEUE];
static int levels, rows, columns;

static int escape(Visit start) {
    unsigned long head = 0, tail = 0;
#ifndef STALE_MARKS
    memset(seen, 0, sizeof seen);
#endif
    seen[start.level][start.row][start.column] = 1;
    queue[tail++] = start;
    while (head < tail) {
#ifdef DEPTH_FIRST
        Visit here = queue[--tail];
#else
        Visit here = queue[head++ % QUEUE];
#endif
        if (cells[here.level][here.row][here.column] == 'E') return here.minutes;
#ifdef MARK_WHEN_POPPED
        seen[here.level][here.row][here.column] = 1;
#endif
        for (int way = 0; way < DIRECTIONS; way++) {
            int level = here.level + steps[way][0], row = here.row + steps[way][1];
            int column = here.column + steps[way][2];
            if (level < 0 || row < 0 || column < 0 || level >= levels) continue;
#ifdef SWAPPED
            if (row >= columns || column >= rows) continue;
#else
            if (row >= rows || column >= columns) continue;
#endif
            if (cells[level][row][column] == '#' || seen[level][row][column]) continue;
#ifdef MARK_WHEN_POPPED
            /* Spin once the queue is longer than a right one can be. A run then ends at once or
               never, so that the verdict does not depend on the machine's speed. */
            while (tail - head > SIDE * SIDE * SIDE) getchar();
#else
            seen[level][row][column] = 1;
#endif
            queue[tail++ % QUEUE] = (Visit){level, row, column, here.minutes + 1};
        }
    }
    return FAR;
}

int main(void) {
    while (scanf("%d %d %d", &levels, &rows, &columns) == 3 && levels) {
        Visit start = {0, 0, 0, 0};
        assert(levels <= SIDE && rows <= SIDE && columns <= SIDE); /* an overrun, made certain */
        for (int level = 0; level < levels; level++)
            for (int row = 0; row < rows; row++)
                for (int column = 0; column < columns; column++) {
                    if (scanf(" %c", &cells[level][row][column]) != 1) return 1;
                    if (cells[level][row][column] == 'S') start = (Visit){level, row, column, 0};
                }
        int minutes = escape(start);
        if (minutes >= FAR) puts("Trapped!");
        else printf("Escaped in %d " UNIT ".\n", minutes);
    }
    return 0;
}
