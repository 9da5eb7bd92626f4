/** One change in a PATCH of a page's content. Graph applies an array of them in order, all or nothing. */
export interface PatchCommand {
  /** `body` (which means the first outline), `title`, or an element's generated id. */
  target: string;
  action: 'append' | 'prepend' | 'insert' | 'replace';
  position?: 'before' | 'after';
  content: string;
}
