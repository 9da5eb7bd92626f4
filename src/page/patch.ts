/** One change in a PATCH of a page's content. Graph applies an array of them in order, all or nothing. */
export interface PatchCommand {
  /** `body` (which means the first outline), `title`, or an element's generated id. */
  target: string;
  action: 'append' | 'prepend' | 'insert' | 'replace';
  position?: 'before' | 'after';
  content: string;
}

/** The name of the request's part that holds the bytes of a write's copy number `index`, from 0. */
export const copyPartName = (index: number): string => `copy${index + 1}`;
