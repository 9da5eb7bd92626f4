/** Names some handwriting, on whatever page and under whatever ids. */
export interface InkVersions {
  /** A hash of the strokes' points. Transcripts are stored under it. */
  version: string;
  /** A hash of the strokes' text, which stores of format 1 hold and clients may still send. */
  format1Version: string;
}

export const isVersionOf = (ink: InkVersions, version: string): boolean =>
  version === ink.version || version === ink.format1Version;

/** Of the transcripts of a page and of its ink, the latest of this very ink, else the page's latest. */
export function transcriptFor<Transcript extends { inkVersion: string; revision: number }>(
  ink: InkVersions,
  candidates: Transcript[],
): Transcript | undefined {
  const latestFirst = candidates.toSorted((a, b) => b.revision - a.revision);
  return latestFirst.find(({ inkVersion }) => isVersionOf(ink, inkVersion)) ?? latestFirst[0];
}
