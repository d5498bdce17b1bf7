// Calls to the server.

import { t } from "./words.js";

export async function request(path, { method = "GET", query = {}, body } = {}) {
  const file = body instanceof Blob;
  const given = Object.entries(query).filter(([, value]) => value);
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
    method,
    headers: body ? { "Content-Type": file ? "application/octet-stream" : "application/json" } : {},
    body: file ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error(t("offline"));
  });
  if (response.status === 413) throw new Error(t("tooLarge"));
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? t("failed"));
  if (response.status === 204) return null;
  return file ? response.blob() : response.json();
}
