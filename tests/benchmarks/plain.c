/* Five of the solvers in plain C, as a competent engineer would first write them: O(n) cost, O(1)
   move deltas, no allocation in a loop. It is the speed baseline and a source of reference
   distributions.   Build: cc -O3 -march=native plain.c -o plain
   Usage: plain SOLVER N RUNS MAX_ITERATIONS [name=value ...]
   Prints "solved iterations restarts" per run, then "cpu SECONDS". */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t state = 0x1234567;
static inline uint64_t next(void) {
  uint64_t z = state += 0x9E3779B97F4A7C15u;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
  z = (z ^ z >> 27) * 0x94D049BB133111EBu;
  return z ^ z >> 31;
}
static inline int below(int k) { return (unsigned __int128)next() * k >> 64; }
static inline double unit(void) { return (next() >> 11) * 0x1p-53; }

typedef struct {
  int solved;
  long iterations, restarts;
} Run;
typedef struct {
  int cost, *genes;
} Member;
static int n, *col, *up, *down, *board, *ties, *used, *genes;
static long budget;
static int population = 100, tournament = 5, sideways = 0;
static long max_restarts = -1;
static double mutation_rate = -1;

static void clear(void) { memset(col, 0, 5 * n * sizeof *col); }
static inline int attacks(int i, int v) { return col[v] + up[v + i] + down[v - i + n]; }
static inline void add(int i, int v, int d) { col[v] += d, up[v + i] += d, down[v - i + n] += d; }
static inline void swap(int *a, int i, int j) {
  int t = a[i];
  a[i] = a[j], a[j] = t;
}
static int cost(const int *b) {
  int c = 0;
  clear();
  for (int i = 0; i < n; i++)
    c += attacks(i, b[i]), add(i, b[i], 1);
  return c;
}
static void shuffle(int *b) {
  for (int i = 0; i < n; i++) {
    int j = below(i + 1);
    b[i] = b[j], b[j] = i;
  }
}
static int scatter(void) {
  for (int i = 0; i < n; i++)
    board[i] = below(n);
  return cost(board);
}
static void sort(Member *m, int from) { /* stable; m[0..from) is sorted already */
  for (int i = from; i < population; i++) {
    Member x = m[i];
    int j = i;
    for (; j && m[j - 1].cost > x.cost; j--)
      m[j] = m[j - 1];
    m[j] = x;
  }
}
static void populate(Member *m) {
  for (int p = 0; p < population + 2; p++)
    m[p].genes = genes + p * n;
  for (int p = 0; p < population; p++)
    shuffle(m[p].genes), m[p].cost = cost(m[p].genes);
  sort(m, 1);
}

static Run steady_ga(void) {
  Member m[population + 2];
  int order[population];
  long it = 0;
  populate(m);
  for (int p = 0; p < population; p++)
    order[p] = p;
  for (; m[0].cost && it < budget; it++) {
    int a = -1, b = -1, cut = 1 + below(n - 1);
    for (int k = 0; k < tournament; k++) {
      swap(order, k, k + below(population - k));
      int x = order[k];
      if (a < 0 || m[x].cost < m[a].cost)
        b = a, a = x;
      else if (b < 0 || m[x].cost < m[b].cost)
        b = x;
    }
    for (int c = 0; c < 2; c++) {
      int *head = m[c ? b : a].genes, *tail = m[c ? a : b].genes, *child = m[population + c].genes, w = cut;
      memset(used, 0, n * sizeof *used);
      for (int i = 0; i < cut; i++)
        used[child[i] = head[i]] = 1;
      for (int i = 0; i < n; i++)
        if (!used[tail[i]])
          child[w++] = tail[i];
      if (unit() < mutation_rate)
        swap(child, below(n), below(n));
      m[population + c].cost = cost(child);
    }
    for (int c = 0; c < 2; c++) {
      Member t = m[population - 2 + c];
      m[population - 2 + c] = m[population + c], m[population + c] = t;
    }
    sort(m, population - 2);
  }
  return (Run){!m[0].cost, it, 0};
}

static Run generational_ga(void) {
  Member m[population + 2];
  long it = 0, swaps = mutation_rate > 0 ? (long)(mutation_rate * (population - 1) * n) + 1 : 0;
  populate(m);
  for (; m[0].cost && it < budget; it++) {
    for (int k = 0; k < population / 4 * 2; k++) {
      int *parent[2] = {m[k & ~1].genes, m[k | 1].genes}, at[2] = {0, 0}, *child = m[population / 2 + k].genes;
      memset(used, 0, n * sizeof *used);
      for (int i = 0; i < n; i++) {
        int s = next() & 1;
        while (used[parent[s][at[s]]])
          at[s]++;
        used[child[i] = parent[s][at[s]]] = 1;
      }
    }
    for (long s = 0; s < swaps; s++) {
      int *g = m[1 + below(population - 1)].genes, i = below(n);
      swap(g, i, (i + 1 + below(n - 1)) % n);
    }
    for (int p = 1; p < population; p++)
      m[p].cost = cost(m[p].genes);
    sort(m, 1);
  }
  return (Run){!m[0].cost, it, 0};
}

/* Lifts row i's queen and puts it on a least attacked column; `stay` enters its own column twice. */
static int reseat(int i, int stay) {
  int v = board[i], least = 1 << 30, k = 0;
  add(i, v, -1);
  for (int j = 0; j < n; j++) {
    int x = attacks(i, j);
    if (x < least)
      least = x, k = 0;
    if (x == least)
      ties[k++] = j;
  }
  int before = attacks(i, v);
  if (stay && before == least)
    ties[k++] = v;
  add(i, board[i] = ties[below(k)], 1);
  return least - before;
}

static Run row_climb(void) {
  Run r = {0};
  int c = scatter();
  while (c && r.iterations < budget) {
    int before = c;
    r.iterations++;
    for (int i = 0; i < n; i++)
      c += reseat(i, 1);
    if (c < before)
      continue;
    if (r.restarts == max_restarts || r.iterations == budget)
      break;
    r.restarts++, c = scatter();
  }
  r.solved = !c;
  return r;
}

static Run steepest(void) {
  Run r = {0};
  int c = scatter(), flat = 0;
  while (c && r.iterations < budget) {
    int least = 1 << 30, k = 0;
    for (int i = 0; i < n; i++) {
      int v = board[i], before = attacks(i, v) - 3;
      for (int j = 0; j < n; j++) {
        int x = attacks(i, j) - before;
        if (j == v || x > least)
          continue;
        if (x < least)
          least = x, k = 0;
        ties[k++] = i * n + j;
      }
    }
    if (least > 0 || (least == 0 && flat == sideways)) {
      if (r.restarts == max_restarts)
        break;
      r.restarts++, c = scatter(), flat = 0;
      continue;
    }
    int move = ties[below(k)], i = move / n;
    add(i, board[i], -1), add(i, board[i] = move % n, 1);
    c += least, flat = least ? 0 : flat + 1, r.iterations++;
  }
  r.solved = !c;
  return r;
}

static Run min_conflicts(void) {
  Run r = {0};
  int c = 0;
  clear();
  for (int i = 0; i < n; i++)
    add(i, board[i] = 0, 1), reseat(i, 0), c += attacks(i, board[i]) - 3;
  for (; c && r.iterations < budget; r.iterations++) {
    int k = 0;
    for (int i = 0; i < n; i++)
      if (attacks(i, board[i]) > 3)
        ties[k++] = i;
    c += reseat(ties[below(k)], 0);
  }
  r.solved = !c;
  return r;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    Run (*run)(void);
    double rate;
  } solvers[] = {{"steady-ga", steady_ga, 0.8},
                 {"generational-ga", generational_ga, 0.005},
                 {"row-climb", row_climb, 0},
                 {"steepest", steepest, 0},
                 {"min-conflicts", min_conflicts, 0}};
  n = atoi(argv[2]), budget = atol(argv[4]);
  long runs = atol(argv[3]);
  for (int i = 5; i < argc; i++)
    if (!(sscanf(argv[i], "population=%d", &population) || sscanf(argv[i], "tournament=%d", &tournament) ||
          sscanf(argv[i], "sideways=%d", &sideways) || sscanf(argv[i], "max_restarts=%ld", &max_restarts) ||
          sscanf(argv[i], "mutation_rate=%lf", &mutation_rate) ||
          sscanf(argv[i], "gene_mutation_rate=%lf", &mutation_rate) || sscanf(argv[i], "seed=%lu", &state)))
      return fprintf(stderr, "unknown setting %s\n", argv[i]), 2;
  col = malloc(5 * n * sizeof *col), up = col + n, down = up + 2 * n;
  board = malloc(n * sizeof(int)), used = malloc(n * sizeof(int));
  ties = malloc((n <= 4096 ? n * n + 1 : n + 1) * sizeof(int));
  genes = malloc((size_t)(population + 2) * n * sizeof(int));
  Run *out = malloc(runs * sizeof *out);
  for (int s = 0; s < 5; s++) {
    if (strcmp(argv[1], solvers[s].name))
      continue;
    if (mutation_rate < 0)
      mutation_rate = solvers[s].rate;
    clock_t start = clock();
    for (long r = 0; r < runs; r++)
      out[r] = solvers[s].run();
    double cpu = (double)(clock() - start) / CLOCKS_PER_SEC;
    for (long r = 0; r < runs; r++)
      printf("%d %ld %ld\n", out[r].solved, out[r].iterations, out[r].restarts);
    return printf("cpu %f\n", cpu), 0;
  }
  return fprintf(stderr, "unknown solver %s\n", argv[1]), 2;
}
