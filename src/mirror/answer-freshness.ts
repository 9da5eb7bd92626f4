import type { Failure } from '../core/failure.ts';
import type { Remark } from '../core/notes.ts';
import { ABOUT_PARTIAL_TREE } from '../model/directory.ts';
import type { Container } from '../model/directory.ts';
import type { Root } from '../model/model.ts';
import { freshnessOf, type Freshness } from './freshness.ts';
import { isEncrypted, type PageStatus, type SectionStatus } from './status/page-status.ts';
import type { SyncStatus } from './status/sync-status.ts';
import type { Check } from './sync/refresh.ts';

/** What one tool call knows of the mirror. */
export interface ViewState {
  status: SyncStatus;
  check: Check;
  impairment: Failure | undefined;
  isOnDisk: boolean;
}

/** The parts of the mirror that an answer is made from. */
export interface Basis {
  roots: Root[];
  containers: Container[];
  sections?: SectionStatus[];
  staleSections?: SectionStatus[];
  stalePages?: PageStatus[];
}

export const basisOf = (status: SectionStatus): Basis => ({
  roots: [status.section.root],
  containers: [status.section],
  sections: [status],
});

export function freshnessOfAnswer(view: ViewState, basis: Basis, remark?: Remark): Freshness {
  const { status, check, impairment } = view;
  const { roots, containers, sections = [], staleSections = [], stalePages = [] } = basis;
  const { asOf, isFinished } = check;
  const frozen = sections.filter(({ active }) => !active);
  const isPartial = containers.some((container) => status.directory.isPartial(container));
  const isChecked =
    roots.every((root) => check.roots.has(root)) && !isPartial && (isFinished || sections.length === 0);
  const needsCheck = sections.length === 0 || frozen.length < sections.length || impairment;
  const listedAt = ({ manifest }: SectionStatus): number => manifest.listing?.at ?? asOf;

  const inDoubt = [
    ...staleSections.map((section) => (isEncrypted(section) ? asOf : listedAt(section))),
    ...stalePages.map(({ copy }) => copy?.fetchedAt ?? asOf),
    ...(needsCheck && !isChecked ? roots.map((root) => status.state.get('check', root)?.at ?? asOf) : []),
  ];
  const partialTree = isPartial && sections.length === 0 && ABOUT_PARTIAL_TREE;
  const cause = needsCheck && !isChecked && (partialTree || whyUnchecked(view));
  return freshnessOf({ inDoubt, frozen: frozen.map(listedAt) }, cause, remark);
}

function whyUnchecked({ check: { failure, isFinished }, impairment, isOnDisk }: ViewState): string {
  if (impairment) return `The mirror may lack pages and recent changes. ${impairment.message}`;
  const source = isOnDisk ? 'the files' : 'OneNote';
  if (failure)
    return `${isOnDisk ? 'The files' : source} could not be checked, so this may be behind. ${failure.message}`;
  if (!isFinished) return `The mirror is still catching up with ${source}, so this may be behind.`;
  return `${isOnDisk ? 'The files were' : 'OneNote was'} not checked just now, so this may be behind.`;
}
