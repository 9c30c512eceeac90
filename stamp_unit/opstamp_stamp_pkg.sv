// The stamp unit's register map and memory layout. <opstamp/unit_format.h> gives software the same numbers.
package opstamp_stamp_pkg;

  // Byte offsets in a stream's window. Above the registers, each site has 16 bytes.
  localparam int WindowBits = 18;
  localparam logic [17:0] RegStamp = 18'h00;
  localparam logic [17:0] RegEnd = 18'h04;
  localparam logic [17:0] RegValueLow = 18'h08;
  localparam logic [17:0] RegValueHigh = 18'h0C;
  localparam logic [17:0] RegState = 18'h10;
  localparam logic [17:0] RegBuffer = 18'h14;
  localparam logic [17:0] RegStart = 18'h18;
  localparam logic [17:0] RegSettle = 18'h1C;
  localparam logic [17:0] RegClockLow = 18'h20;
  localparam logic [17:0] RegClockHigh = 18'h24;

  // The first sites are notes, which are no markers. Of those with an entry in the table, an even one opens
  // something and an odd one closes it.
  localparam logic [13:0] FirstNote = 14'd4;
  localparam logic [13:0] NameNote = 14'd7;  // it belongs to the next marker, and has no reserved room
  localparam logic [13:0] FirstTableNote = 14'd8;
  localparam logic [13:0] FirstSite = 14'd16;

  // The word of a site that a store goes to.
  localparam logic [1:0] AtBegin = 2'd0;
  localparam logic [1:0] AtEvent = 2'd1;
  localparam logic [1:0] AtWideData = 2'd3;

  localparam logic [1:0] KindSystem = 2'd0;
  localparam logic [1:0] KindBegin = 2'd1;
  localparam logic [1:0] KindEvent = 2'd2;
  localparam logic [1:0] KindData = 2'd3;

  // A system record has one of these, and then the depth, in place of a site.
  localparam logic [1:0] SystemEnd = 2'd1;
  localparam logic [1:0] SystemSync = 2'd2;
  localparam logic [1:0] SystemStall = 2'd3;

  localparam int TimeBits = 15;

  // A record's last word, but for its low bit, which is 0. Any words before that have a 1 there.
  typedef struct packed {
    logic [TimeBits-1:0] clock;
    logic [13:0] site;
    logic [1:0] kind;
  } tag_t;

  localparam logic [1:0] OnFullStall = 2'd0;
  localparam logic [1:0] OnFullDrop = 2'd1;

  // Word offsets from RegState, and from RegBuffer.
  localparam logic [17:0] TailWord = 18'd4;
  localparam logic [17:0] NotesWord = 18'd256;
  localparam logic [17:0] StatusWord = 18'd320;
  localparam logic [17:0] RingWord = 18'd328;

  localparam logic [17:0] MinRingWords = 18'd256;
  localparam logic [11:0] TableDepth = 12'd16;

  // The free words that it takes to store a closing note, which covers the longest record with its sync; a
  // total or the end of a kept zone; and, while dropping, anything else.
  localparam logic [17:0] ClosingRoom = 18'd16;
  localparam logic [17:0] EndRoom = 18'd48;
  localparam logic [17:0] DropRoom = 18'd160;

  // What the writer does in a cycle.
  typedef enum logic [3:0] {
    JobNone,
    JobPoll,        // reads the host's tail and policy
    JobAwaitPoll,
    JobHead,        // publishes the head
    JobStatus,      // a sync outside the ring, for loss that no record follows yet
    JobEntry,       // the table's copy of a begin or of a note
    JobEntryValue,
    JobSync,
    JobRecord,
    JobDrop
  } job_e;

endpackage
