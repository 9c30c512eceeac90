// For opstamp.c: gathers words into frames, and sends each with its checksum.
#include "header.c"  // NOLINT(bugprone-suspicious-include)

#define FRAME_WORDS ((OPSTAMP_FRAME_MAX_BYTES - sizeof(struct opstamp_frame)) / 4 - 1)
#define WORDS_OF(type) (sizeof(type) / 4)
// A reader that has joined late, or lost the last description, waits at most this many drains for another.
#define DRAINS_FOR_A_DESCRIPTION 16U

typedef uint32_t __attribute__((may_alias)) any_word;

struct sender {
  void (*write)(void* context, const void* bytes, size_t count);
  void* context;
  uint32_t* frames;
  uint32_t words;  // of the payload so far
  struct opstamp_frame header;
  any_word payload[FRAME_WORDS + 1];
};

// Volatile, so that the compiler calls no memcpy.
static void copy_words(volatile void* to, const volatile void* from, uint32_t words) {
  for (uint32_t i = 0; i < words; ++i) ((volatile any_word*)to)[i] = ((const volatile any_word*)from)[i];
}

// zlib's CRC-32, four bits at a time.
static uint32_t crc_of(const any_word* word, const any_word* end) {
  static const uint32_t table[16] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
                                     0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                     0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
  uint32_t crc = UINT32_MAX;
  for (; word != end; ++word) {
    crc ^= *word;
    for (uint32_t nibble = 0; nibble < 8; ++nibble) crc = crc >> 4 ^ table[crc & 15];
  }
  return ~crc;
}

// Only to notice a change.
static uint32_t sum_of(const volatile void* first, uint32_t words) {
  uint32_t sum = 1;
  for (uint32_t i = 0; i < words; ++i) sum = (sum << 5 | sum >> 27) + ((const volatile any_word*)first)[i];
  return sum;
}

// Sends the payload, unless it is empty.
static void send(struct sender* sender, uint32_t kind, uint32_t flags) {
  if (sender->words == 0) return;
  sender->header.kind = (uint8_t)kind;
  sender->header.flags = (uint8_t)flags;
  sender->header.bytes = (uint16_t)(4 * sender->words);
  sender->header.number = (*sender->frames)++;
  sender->payload[sender->words] = crc_of((any_word*)&sender->header, sender->payload + sender->words);
  sender->write(sender->context, &sender->header, sizeof sender->header + 4 * (size_t)sender->words + 4);
  sender->words = 0;
}

// Copies it to the payload, in a new frame if need be, and gives the copy.
static void* add(struct sender* sender, uint32_t kind, const volatile void* from, uint32_t words) {
  if (sender->words + words > FRAME_WORDS) send(sender, kind, 0);
  any_word* copy = sender->payload + sender->words;
  const uintptr_t before = lock();
  copy_words(copy, from, words);
  unlock(before);
  sender->words += words;
  return copy;
}

static void send_header(struct sender* sender, const volatile struct opstamp_buffer* header) {
  any_word* copy = add(sender, OPSTAMP_FRAME_BUFFER, header, WORDS_OF(struct opstamp_buffer));
  // With the magic, the decoder would take a saved stream for a memory dump.
  copy[offsetof(struct opstamp_buffer, magic) / 4] = 0;
  send(sender, OPSTAMP_FRAME_BUFFER, 0);
}

static void send_sums(struct sender* sender, const volatile struct opstamp_sum* first, uint32_t bytes) {
  const uint32_t count = bytes / sizeof *first;
  for (const volatile struct opstamp_sum* sum = first; sum < first + count; ++sum) {
    if (sum->count != 0) add(sender, OPSTAMP_FRAME_SUMS, sum, WORDS_OF(struct opstamp_unwritten_sum));
  }
  send(sender, OPSTAMP_FRAME_SUMS, 0);
}

static void open_sender(struct sender* sender, void (*write)(void* context, const void* bytes, size_t count),
                        void* context, uint32_t* frames) {
  sender->write = write;
  sender->context = context;
  sender->frames = frames;
  sender->words = 0;
  sender->header.magic = OPSTAMP_FRAME_MAGIC;
  sender->header.version = OPSTAMP_BUFFER_VERSION;
  sender->header.hart = (uint8_t)OPSTAMP_PORT_HART();
  sender->header.level = sender->header.stream = 0;
}

static void send_end(struct sender* sender, uint64_t first_cycle, uint64_t last_cycle) {
  struct opstamp_end_frame end;
  store(&end.first_cycle, first_cycle);
  store(&end.last_cycle, last_cycle);
  sender->header.level = sender->header.stream = 0;
  add(sender, OPSTAMP_FRAME_END, &end, WORDS_OF(end));
  send(sender, OPSTAMP_FRAME_END, 0);
}
