// A sieve, a matrix product, an insertion sort and a checksum.
enum { NUMBERS = 60000, SIDE = 48, KEYS = 700 };

static char is_composite[NUMBERS];
static double left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];
static unsigned keys[KEYS];

int main(void) {
  unsigned sum = 1;
  for (int round = 0; round < 8; round++) {
    for (int i = 2; i < NUMBERS; i++)
      if (!is_composite[i]) {
        sum += i;
        for (int j = 2 * i; j < NUMBERS; j += i)
          is_composite[j] = 1;
      }
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++) {
        left[i][j] = i + j + round;
        right[i][j] = i - j;
      }
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++) {
        double dot = 0;
        for (int k = 0; k < SIDE; k++)
          dot += left[i][k] * right[k][j];
        product[i][j] = dot;
      }
    for (int i = 0; i < KEYS; i++) {
      unsigned key = sum = sum * 1103515245 + 12345;
      int j = i;
      for (; j > 0 && keys[j - 1] > key; j--)
        keys[j] = keys[j - 1];
      keys[j] = key;
    }
    for (int i = 0; i < KEYS; i++)
      sum = (sum << 5) + sum + (keys[i] ^ (int)product[i % SIDE][round]);
  }
  return sum % 251;
}
