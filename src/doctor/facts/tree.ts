import { z } from 'zod';
import { SECOND, type Clock } from '../../core/clock.ts';
import { isFailure, type Failure } from '../../core/failure.ts';
import { batchOf, decode } from '../../graph/replies.ts';
import { Links } from '../../graph/onenote/rows.ts';
import type { Reply } from '../../graph/transport.ts';
import type { Verdicts } from '../claims.ts';
import type { Verdict } from '../report.ts';
import { afterFailure, judged, probe, untestable } from '../verdicts.ts';
import type { WatchedGate } from '../watched-gate.ts';

const TOLERABLE_SKEW = 30 * SECOND;

// The product's own schemas make do without an expanded list. These demand it.
const Sections = z.array(z.object({ links: Links }));
const Group = z.object({ sections: Sections, sectionGroups: z.array(z.unknown()) });
const Groups = batchOf(Group);
const Notebooks = batchOf(z.object({ id: z.string(), sections: Sections, sectionGroups: z.array(Group) }));
const Outer = batchOf(z.object({ id: z.string(), sections: z.array(z.unknown()) }));

/** Judges the first form of each request with which the tree was just read, and sends one more request. */
export async function treeFacts(gate: WatchedGate, clock: Clock): Promise<Verdicts> {
  const expanding = gate.exchanges.filter(({ path }) => path.includes('$expand'));
  const first = expanding[0]?.outcome;
  const accepted = expanding.map(({ outcome }) => outcome).find((outcome) => 'ok' in outcome);
  const nested = expanding.find(({ path }) => path.includes('/sectionGroups/'))?.outcome;
  return {
    ...(first && { 'tree-expand': await probe(async () => treeExpands(first)) }),
    ...(accepted && {
      'top-with-expand': await probe(() => topLimitsNotebooks(gate, accepted)),
      'group-expand': await probe(async () => groupsExpand(nested)),
      'clock-skew': clockAgrees(accepted, gate.graphNow() - clock.now()),
    }),
  };
}

function groupsExpand(outcome: Reply | Failure | undefined): Verdict {
  if (isFailure(outcome)) return afterFailure(outcome);
  if (!outcome || decode(outcome, Groups).value.length === 0) {
    return untestable('No section group was seen to hold another.');
  }
  return judged(true, 'Nested groups came with their sections.');
}

function treeExpands(outcome: Reply | Failure): Verdict {
  if (isFailure(outcome)) return afterFailure(outcome);
  const sections = decode(outcome, Notebooks)
    .value.flatMap((notebook) => [notebook, ...notebook.sectionGroups])
    .flatMap((container) => container.sections);
  if (sections.length === 0) return untestable('There is no section.');
  const linked = sections.filter(({ links }) => links.oneNoteWebUrl ?? links.oneNoteClientUrl).length;
  return judged(linked > 0, `Sections in the reply: ${sections.length}, with links: ${linked}.`);
}

async function topLimitsNotebooks(gate: WatchedGate, tree: Reply): Promise<Verdict> {
  const all = decode(tree, Outer).value;
  const [fullest] = all.toSorted((a, b) => b.sections.length - a.sections.length);
  if (!fullest || all.length < 2) return untestable('It takes two notebooks.');
  const query = `$select=id&$expand=sections($select=id)&$top=1&$skip=${all.indexOf(fullest)}`;
  const { value } = decode(await gate.send({ kind: 'read', path: `/me/onenote/notebooks?${query}` }), Outer);
  const [notebook] = value;
  if (!notebook || value.length > 1) return judged(false, `Notebooks for $top=1: ${value.length}.`);
  const expected = all.find(({ id }) => id === notebook.id)?.sections.length ?? 0;
  if (expected < 2) return untestable('It takes a notebook with two sections outside any group.');
  const { length } = notebook.sections;
  return judged(length === expected, `$top=1 gave one notebook, with ${length} of its ${expected} sections.`);
}

function clockAgrees({ headers }: Reply, skew: number): Verdict {
  if (!headers.has('date')) return untestable('The reply has no Date header.');
  return judged(Math.abs(skew) < TOLERABLE_SKEW, `They are ${Math.round(Math.abs(skew) / SECOND)} s apart.`);
}
