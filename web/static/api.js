// Calls to the HTTP API. The token is kept for as long as the tab is open.

import { queryString } from "./state.js";

const TOKEN = "duoyi-token";

export class Refusal extends Error {
  // `status` is 0 if the server did not answer.
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const savedToken = () => sessionStorage.getItem(TOKEN);
export const saveToken = (token) => sessionStorage.setItem(TOKEN, token);

export async function get(call, parameters, signal) {
  const headers = savedToken() ? { Authorization: `Bearer ${savedToken()}` } : {};
  const url = `api/${call}?${queryString(parameters)}`;
  const response = await fetch(url, { headers, signal }).catch(() => {
    throw new Refusal(0, "");
  });
  if (response.ok) return response.json();
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.error ?? `HTTP ${response.status}`);
}
