/**
 * Notebooks written as section paths and their pages. A string stands for a page with that title.
 *
 * @example
 * {
 *   'Work/Meetings': ['Kickoff', { title: 'Retro', body: '<p data-tag="to-do">Book a room</p>' }],
 *   'Work/Projects/2026/Launch': [],        // an empty section, two section groups deep
 *   'Work/Archive/': [],                    // with a closing slash: an empty section group, or notebook
 *   'site:Design/Handbook/Basics': ['Hi'],  // the notebook Handbook on the site Design
 *   'group:Sales/Leads/North': ['Acme'],    // the notebook Leads of the group Sales
 * }
 */
export type AccountLiteral = Record<string, (string | PageLiteral)[]>;

export interface PageLiteral {
  /** With `html`, its `<title>` unless given. */
  title?: string;
  /**
   * What the author typed, as simple HTML that is served in Graph's form. Positioned `div`s become outlines, and
   * maths and comments survive. A function is called on each read, which keeps a large account small.
   */
  body?: string | (() => string);
  /** In place of `body`: a whole page in Graph's form, served byte for byte. `withNewIds` gives it element ids. */
  html?: string;
  inkml?: string;
  /** OneNote's reading of the ink, line by line. Only the section's file has it. */
  recognisedWords?: string;
  /** By name for a `body` (`<img src="name:chart">`, `<object data="name:plan">`); by resource id for `html`. */
  resources?: Record<string, Resource>;
  /** An instant. A page with neither this nor `age` is about a week old, and a second newer than the one before. */
  modified?: number | string;
  /** In place of `modified`: milliseconds before the simulator's present. */
  age?: number;
  created?: number | string;
  /** 1 or 2 for a subpage. */
  level?: number;
}

export interface Resource {
  mimeType: string;
  bytes: Uint8Array;
  /** OneNote's reading of a picture. Only the section's file has it. */
  recognisedText?: string;
}
