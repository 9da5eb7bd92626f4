/**
 * The Graph id that a page probably has, from the id of its object space in the downloaded section file.
 * Microsoft documents no such rule, so it must be proven on each account before it is used.
 */
export function graphPageId(space: { guid: string; n: number }, sectionId: string): string {
  const [accountKind, section] = [sectionId.slice(0, 2), sectionId.slice(2)];
  return `${accountKind}${space.guid.replaceAll('-', '').toLowerCase()}!${space.n}-${section}`;
}

/** The id of the section that a page's Graph id names. Undefined for an id of another form. */
export function sectionOfGraphPage(pageId: string): string | undefined {
  const [, accountKind, section] = /^(\d-)[\da-f]{32}!\d+-(.+)$/i.exec(pageId) ?? [];
  return section && accountKind + section;
}
