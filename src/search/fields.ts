/** What is searched, with each field's weight in the ranking. A page's words are indexed in this order. */
export const WEIGHTS = {
  title: 5,
  text: 1,
  tags: 2,
  attachments: 3,
  pictureText: 0.7,
  transcript: 1,
  inkWords: 0.7,
  links: 0.5,
  attachmentText: 0.7,
};
export type Field = keyof typeof WEIGHTS;
export const FIELDS = Object.keys(WEIGHTS) as [Field, ...Field[]];

/** Where a hit can match: a field, or the names of the page's section, groups and notebook. */
export const MATCH_LOCATIONS = [...FIELDS, 'place'] as const;
export type MatchLocation = (typeof MATCH_LOCATIONS)[number];
