const LOOK = 'Pass asImages to look.';

/** Why a page's text may not be all that the page says. Each follows "Pages 2, 5-9: " in the note. */
export const CAUTIONS = {
  scanned: `scanned, a picture or blank, so there is no text beyond a typed stamp. ${LOOK}`,
  pictured: `largely a picture, perhaps scanned, and any words in the picture are missing here. ${LOOK}`,
  recognised: `scanned, and the text is a machine's reading (OCR) that may be wrong. ${LOOK}`,
  garbled: `some text is garbled, since its font does not name its letters. ${LOOK}`,
  drawnOn: `lines, stamps or handwriting lie over the page, and may cross out or add to its text. ${LOOK}`,
  overlapping: `some words are printed over others, so their order is doubtful. ${LOOK}`,
  columns: `it is doubtful which column some values stand in. ${LOOK}`,
  continued: `a table seems to go on from the page before with fewer columns. An empty column leaves no tab here, so values may seem to stand further left than they do. ${LOOK}`,
  order: `lines that stand side by side are read across, though they may be separate columns. ${LOOK}`,
  merged: `a table has merged cells, whose value also holds for the empty columns beside it. ${LOOK}`,
  red: `a figure marked [red] is printed in red with no sign, which may mean that it is negative. ${LOOK}`,
  rightToLeft: `the order of some letters in right-to-left text is doubtful. ${LOOK}`,
  damaged: 'damaged, so nothing could be read.',
};

export type Caution = keyof typeof CAUTIONS;
