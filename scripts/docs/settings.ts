import { settings } from '../../src/config/settings.ts';

const PREFACE = `# Settings

Settings are environment variables. A command checks those that it needs as it starts, and one error names every
wrong one. \`onenote-mcp doctor\` checks them without starting anything. On a laptop only \`ONENOTE_CLIENT_ID\` is required.

- Spaces and quotation marks around a value are dropped. An empty value counts as unset.
- A boolean is \`true\` or \`false\`, in any case.
- A secret or key has at least 32 characters; \`openssl rand -hex 32\` makes one.
- The store is Firestore if \`K_SERVICE\` or \`FIRESTORE_CACHE_DOC\` is set. Otherwise it is local: SQLite and files in
  \`ONENOTE_DATA_DIR\`, readable only by their owner.`;

export function settingsReference(): string {
  const rows = Object.entries(settings).map(([name, setting]) => {
    const unset =
      'default' in setting ? `\`${setting.default}\`` : 'whenUnset' in setting ? setting.whenUnset : 'none';
    return `| \`${name}\` | ${unset} | ${setting.description} |`;
  });
  return [PREFACE, '', '| Variable | Default | Meaning |', '| - | - | - |', ...rows].join('\n');
}
