//! Checks a server's certificate. PostgreSQL's own recipes make kinds that the web's rules refuse: one that is its own
//! authority, one of version 1, and one that has its host only as its common name.

use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, Error, RootCertStore};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

pub struct Chain<'a> {
    pub own: &'a CertificateDer<'a>,
    pub intermediates: &'a [CertificateDer<'a>],
}

impl Chain<'_> {
    pub fn verify(
        &self,
        roots: &[CertificateDer],
        now: UnixTime,
        algorithms: &[Algorithm],
    ) -> Result<(), Error> {
        let mut certificate = parsed(self.own)?;
        if roots.contains(self.own) {
            return check_dates(&certificate, now);
        }
        if certificate.tbs_certificate.version == Version::V3 {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().filter(|root| is_authority(root, now)).cloned());
            let own = ParsedCertificate::try_from(self.own)?;
            return verify_server_cert_signed_by_trust_anchor(
                &own,
                &store,
                self.intermediates,
                now,
                algorithms,
            );
        }
        let mut intermediates = self.intermediates.iter();
        for below in 0..=u8::MAX {
            check_dates(&certificate, now)?;
            let has_issued =
                |issuer: &&CertificateDer| has_issued(issuer, &certificate, below, algorithms) == Some(true);
            if let Some(root) = roots.iter().find(has_issued) {
                return check_dates(&parsed(root)?, now);
            }
            let Some(issuer) = intermediates.next().filter(has_issued) else { break };
            certificate = parsed(issuer)?;
        }
        Err(CertificateError::UnknownIssuer.into())
    }
}

/// The web's rules trust a root whatever it says of itself. One of version 1 cannot say.
fn is_authority(root: &CertificateDer, now: UnixTime) -> bool {
    parsed(root).is_ok_and(|root| {
        let limits = root.tbs_certificate.get::<BasicConstraints>();
        check_dates(&root, now).is_ok()
            && limits.is_ok_and(|limits| limits.is_none_or(|(_, limits)| limits.ca))
    })
}

/// `below` counts the authorities between the two. One that is limited to some names is not followed.
fn has_issued(
    issuer: &CertificateDer,
    subject: &Certificate,
    below: u8,
    algorithms: &[Algorithm],
) -> Option<bool> {
    let (key, issuer) = (key_of(issuer).ok()?, parsed(issuer).ok()?.tbs_certificate);
    let (_, limits) = issuer.get::<BasicConstraints>().ok()??;
    let may_issue = limits.ca
        && limits.path_len_constraint.is_none_or(|most| below <= most)
        && issuer.get::<NameConstraints>().ok()?.is_none();
    let (signed, signature) = (subject.tbs_certificate.to_der().ok()?, subject.signature.as_bytes()?);
    Some(
        may_issue
            && issuer.subject == subject.tbs_certificate.issuer
            && has_signed(&key, &signed, signature, algorithms),
    )
}

pub fn has_signed<'a>(
    key: &SubjectPublicKeyInfoDer,
    message: &[u8],
    signature: &[u8],
    algorithms: impl IntoIterator<Item = &'a Algorithm>,
) -> bool {
    webpki::RawPublicKeyEntity::try_from(key).is_ok_and(|key| {
        algorithms.into_iter().any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok())
    })
}

/// The common name counts only where no alternative name is of the host's type.
pub fn verify_name(certificate: &CertificateDer, name: &ServerName) -> Result<(), Error> {
    let fields = parsed(certificate)?.tbs_certificate;
    let is_of_its_type = |other: &GeneralName| {
        matches!(
            (other, name),
            (GeneralName::DnsName(_), ServerName::DnsName(_))
                | (GeneralName::IpAddress(_), ServerName::IpAddress(_))
        )
    };
    let others = fields.get::<SubjectAltName>().map_err(|_| CertificateError::BadEncoding)?;
    if others.is_some_and(|(_, others)| others.0.iter().any(is_of_its_type)) {
        return verify_server_name(&ParsedCertificate::try_from(certificate)?, name);
    }
    let host = name.to_str();
    let common = fields.subject.0.iter().flat_map(|part| part.0.iter()).find(|part| part.oid == COMMON_NAME);
    let wildcard = host
        .split_once('.')
        .filter(|_| matches!(name, ServerName::DnsName(_)))
        .map(|(_, domain)| format!("*.{domain}"));
    let is_named =
        |host: &str| common.is_some_and(|common| common.value.value().eq_ignore_ascii_case(host.as_bytes()));
    (is_named(&host) || wildcard.as_deref().is_some_and(is_named))
        .then_some(())
        .ok_or(CertificateError::NotValidForName.into())
}

pub fn key_of(certificate: &CertificateDer) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    let key = parsed(certificate)?.tbs_certificate.subject_public_key_info.to_der();
    Ok(key.map_err(|_| CertificateError::BadEncoding)?.into())
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), Error> {
    let validity = certificate.tbs_certificate.validity;
    match [validity.not_before, validity.not_after].map(|time| time.to_unix_duration().as_secs()) {
        [start, _] if now.as_secs() < start => Err(CertificateError::NotValidYet.into()),
        [_, end] if now.as_secs() > end => Err(CertificateError::Expired.into()),
        _ => Ok(()),
    }
}

fn parsed(certificate: &CertificateDer) -> Result<Certificate, Error> {
    Ok(Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?)
}
