import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSamples, readSample } from '../support/samples.ts';
import { markdownOf } from './pages.ts';

const expectations: Record<string, RegExp[]> = {
  'all-styles-test-page': [
    /^\*italic words\*\n<u>.*<\/u>\n~~/m,
    /```\nconst x = 1;\n\nconst y = 2;\n```/,
    /^> This is a quoted/m,
    /^#### Heading 4$/m,
    /\\sqrt\{b\^\{2\} - 4 a c\}/,
  ],
  'api-created-page': [/^\| Buzz Aldrin \| LM Pilot \|$/m, /^!\[Apollo.*\]\(resource:0-\w+!/m],
  headings: [/^# Heading 1\n\nText/, /^###### Heading 6$/m],
  'include-ids': [/notebook\. You can easily/],
  'nested-lists-and-todos': [/^1\. \[ \] Outer\n {3}a\. \[ \] Inner l1\n {6}i\. \[ \] Inner l2\n2\. /m],
  'ocr-alt-and-many-tags': [
    /^!\[Elements Console .* 4\]\(resource:/m,
    /keywords\.xlsx/,
    /\[tag: send-in-email\]/,
  ],
  'web-clip-code-table-attachment': [
    /^```\n> \\dn\n\+-/m,
    /attach\.txt.*\n\n\$\$A = \\pi r\^\{2\}\$\$\n\n\[Patterns\]\(onenote:/,
    /Instance_\(computer_science\)\)/,
    /6\/1\/2019$/,
  ],
};

for (const [name, patterns] of Object.entries(expectations)) {
  test(`sample: ${name}`, needsSamples, () => {
    const markdown = markdownOf(readSample(`html/${name}.html`).toString());
    for (const pattern of patterns) assert.match(markdown, pattern);
  });
}
