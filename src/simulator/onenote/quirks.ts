import { SECOND } from '../../core/clock.ts';

/** How long Graph takes to show a change, in milliseconds. Set one before the change that it should delay. */
export class Lag {
  /** Listings omit a new page. */
  newPages = 0;
  /** A new page answers 404, to reads and writes alike. */
  newContent = 0;
  /** A new page's own address gives `title: ""`. */
  newTitles = 0;
  /** Listings keep a deleted page, whose content is 404. */
  deletedPages = 0;
  /** Listings keep the old name of a page or section. */
  renames = 0;
  /** `/content` gives the HTML from before an edit or PATCH. */
  edits = 0;
  /** A copy is still running. */
  copies = SECOND;
}

/** Ways in which real accounts differ. Each may be changed at any time. */
export class Quirks {
  /** No edit moves a page's stamp. Its section's still moves. */
  pageStampsStay = false;
  /** Asked for ink, a page without any answers plain HTML instead of adding an empty ink part. */
  plainHtmlWithoutInk = false;
  /** Pages are listed without `links`. */
  pagesLackLinks = false;
  /** Even the user's own notebooks need a `Notes.*.All` scope. */
  needsAllScope = false;
  /** Which reads of a page's content give an `ETag`. Unless none does, a PATCH with a stale `If-Match` is 412. */
  eTags: 'all' | 'withoutInk' | 'none' = 'all';
  /** The lines of a multipart reply end in a bare line feed. */
  bareLineFeeds = false;
  /** A write within this many milliseconds of the last one to its section is 409/30103. */
  writeGap = 0;
  /** A write that gets that answer takes effect all the same. */
  collisionsLand = false;
  /** A replaced block turns up at the end of the first outline, or takes the block after it away. */
  replacing: 'inPlace' | 'misplaces' | 'dropsNeighbour' = 'inPlace';
  /** What becomes of copies that have not finished. A stalled one goes on once this is changed. */
  copies: 'complete' | 'stall' | 'fail' | 'completeWithoutInk' = 'complete';
}
