/** Longer text is not repeated down the rows. */
const LONGEST_REPEATED = 80;

/** Stands in a cell that is merged with the one to its left. */
export const MERGED_LEFT = '←';

/** Stands in a cell that is merged with the one above. It repeats the text, so that a row can be read by itself. */
export const mergedAbove = (text: string): string => (text.length > LONGEST_REPEATED ? '↑' : `↑ ${text}`);

export const MERGED_NOTE =
  '← and ↑ mark a cell that is merged with the one to its left or above: its value counts once.';

export const hasMergedCells = (markdown: string): boolean => /\| (?:← \||↑ )/.test(markdown);
