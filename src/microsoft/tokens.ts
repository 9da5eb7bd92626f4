/** Scopes are granted apart, so OneNote works where an administrator withholds SharePoint. `files` is for section files. */
export type Service = 'onenote' | 'sharepoint' | 'files';

export interface AccountFacts {
  /** The user principal name or address. */
  username: string;
  tenantId: string;
  personal: boolean;
  scopes: string[];
}

/** What the rest of the server needs from the Microsoft sign-in. Failures carry their own next step. */
export interface Tokens {
  /** A Graph access token. `rejected` is one that Graph just answered 401 to, which forces a refresh. */
  accessToken(service: Service, rejected?: string): Promise<string>;
  account(): Promise<AccountFacts>;
  /** None without a sign-in. It logs no failure and asks Entra nothing. */
  grantedScopes(): Promise<string[]>;
  /** Whether nobody has signed in yet. It logs no failure, so it can be asked again and again. */
  awaitsFirstSignIn(): Promise<boolean>;
}
