export { Certificates, type CertificateExpiry } from './certificates';
export {
  closeAtExpiry,
  closeWhenUntrusted,
  peerCertificate,
  type PeerCertificate,
} from './client-certificates';
export type { ClientTls } from './credentials';
