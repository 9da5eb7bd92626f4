import { styleText } from 'node:util';
import { systemClock } from '../core/clock.ts';
import { examine } from '../doctor/examine.ts';
import type { Check, Fact, Report } from '../doctor/report.ts';

const MARKS = {
  passed: ['green', 'ok'],
  failed: ['red', 'FAILED'],
  warning: ['yellow', 'warning'],
  skipped: ['dim', 'skipped'],
  confirmed: ['green', 'confirmed'],
  refuted: ['yellow', 'REFUTED'],
  untestable: ['dim', 'not testable'],
} as const;

const MARK_WIDTH = 14;

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  if (process.stderr.isTTY) console.error(styleText('dim', 'Checking…\n', { stream: process.stderr }));
  const report = await examine(process.env, systemClock);
  console.log(json ? JSON.stringify(report, null, 2) : inWords(report));
  if (!report.ok) process.exitCode = 1;
}

function inWords(report: Report): string {
  const { version, node, platform, checks, warnings, facts } = report;
  const reachedGraph = checks.some(({ id, status }) => id === 'notebooks' && status !== 'skipped');
  return [
    `onenote-mcp ${version}, Node ${node}, ${platform}`,
    [...checks.map(checkEntry), ...warnings.map((warning) => entry('warning', [warning]))].join('\n'),
    ...(reachedGraph
      ? [
          styleText('bold', 'What this server assumes of Microsoft, tried on this account'),
          facts.map(factEntry).join('\n'),
        ]
      : []),
    conclusion(report),
  ].join('\n\n');
}

const checkEntry = ({ id, status, detail, fix }: Check): string =>
  entry(status, [`${styleText('bold', id)}: ${detail}`, fix && `Fix: ${fix}`]);

const factEntry = ({ id, status, claim, evidence, consequence }: Fact): string =>
  entry(status, [
    `${styleText('bold', id)}: ${claim}`,
    styleText('dim', evidence),
    consequence && `For you: ${consequence}`,
  ]);

function entry(status: keyof typeof MARKS, lines: (string | null)[]): string {
  const [colour, mark] = MARKS[status];
  const text = lines.filter(Boolean).join('\n');
  return styleText(colour, mark.padEnd(MARK_WIDTH)) + text.replaceAll('\n', `\n${' '.repeat(MARK_WIDTH)}`);
}

function conclusion({ ok, facts, oneNoteRequests }: Report): string {
  const isAnyRefuted = facts.some(({ status }) => status === 'refuted');
  const verdict = ok ? 'No check failed.' : 'Apply the fix above, then run doctor again.';
  return `${verdict}${isAnyRefuted ? ' A refuted assumption is worth a bug report.' : ''}
OneNote requests spent: ${oneNoteRequests}. This report holds no note content, names or ids, so it can be shared.`;
}
