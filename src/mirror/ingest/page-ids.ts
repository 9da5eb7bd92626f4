import type { Root } from '../../model/model.ts';
import { SECTIONS_THAT_PROVE_IDS } from '../status/file-plan.ts';
import type { Change, Entry } from '../storage/records.ts';
import type { MirrorState } from '../storage/state.ts';

/*
 * A page that is first seen in its section's file gets a key of ours, because the file does not hold Graph's id for it.
 * That id can probably be derived, but only a listing makes it certain.
 */

type FromFile = Pick<Entry, 'linkGuid' | 'derivedId' | 'title' | 'createdDateTime'>;

/** Graph's id for a page that a listing has shown. */
export const graphIdOf = ({ id, graphId }: Entry): string => graphId ?? id;

/** Tells which of OneNote's rows each page of a file is. Two candidates settle nothing. */
export function matchPages<Page extends FromFile>(pages: Page[], rows: Entry[]): Map<Page, Entry> {
  const second = ({ createdDateTime }: FromFile) => Math.floor(Date.parse(createdDateTime ?? '') / 1000);
  const both = (...values: unknown[]) => (values.every(Boolean) ? values.join(' ') : null);
  const byName = (page: FromFile) => both(second(page), `"${page.title}"`);
  // A derived id may be another page's, so it counts only together with something else.
  const rules: [ofPage: (page: Page) => string | null, ofRow: (row: Entry) => string | null][] = [
    [({ linkGuid }) => linkGuid, ({ linkGuid }) => linkGuid],
    [byName, byName],
    [(page) => both(page.derivedId, page.title), (row) => both(graphIdOf(row), row.title)],
    [(page) => both(page.derivedId, second(page)), (row) => both(graphIdOf(row), second(row))],
  ];
  const matches = new Map<Page, Entry>();
  for (const [ofPage, ofRow] of rules) {
    const taken = new Set(matches.values());
    const rowsByValue = Map.groupBy(
      rows.filter((row) => !taken.has(row)),
      ofRow,
    );
    for (const [value, [page, ...others]] of Map.groupBy(
      pages.filter((each) => !matches.has(each)),
      ofPage,
    )) {
      const [row, ...otherRows] = (value && rowsByValue.get(value)) || [];
      if (page && row && others.length + otherRows.length === 0) matches.set(page, row);
    }
  }
  return matches;
}

/**
 * Counts one section's matches for or against the rule. One id that contradicts it ends its use for good. With
 * `isNewEvidence` false, the section has been counted in its favour already.
 */
export function judgingIdRule(
  state: MirrorState,
  root: Root,
  matches: Map<FromFile, Entry>,
  isNewEvidence = true,
): Change[] {
  const { agreed = 0, isRefuted = false } = state.get('idRule', root) ?? {};
  const verdicts = [...matches].flatMap(([{ derivedId }, row]) =>
    derivedId && row.graphId !== null ? [derivedId.toLowerCase() === graphIdOf(row).toLowerCase()] : [],
  );
  if (verdicts.includes(false)) return refutingIdRule(state, root);
  return verdicts.length > 0 && isNewEvidence && !isRefuted && agreed < SECTIONS_THAT_PROVE_IDS
    ? [{ kind: 'idRule', id: root, value: { agreed: agreed + 1, isRefuted } }]
    : [];
}

export function refutingIdRule(state: MirrorState, root: Root): Change[] {
  const { agreed = 0, isRefuted = false } = state.get('idRule', root) ?? {};
  return isRefuted ? [] : [{ kind: 'idRule', id: root, value: { agreed, isRefuted: true } }];
}
