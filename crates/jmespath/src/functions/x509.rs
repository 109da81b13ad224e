//! Certificates and signing requests, under the field names that Go gives them.

use std::net::IpAddr;

use base64::{Engine, engine::general_purpose::STANDARD};
use fairway_manifest::{Value, object};
use num_bigint::BigUint;
use x509_parser::{der_parser::Oid, pem::parse_x509_pem, prelude::*, public_key::PublicKey};

use super::{Call, Function, Returned, Type as T, function, time::utc};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("x509_decode", &[T::String], "object", "the fields of a PEM certificate or signing request with an RSA key", x509_decode),
];

/// Decimal conversion is quadratic, and no real key is near this size.
const MAX_MODULUS_BYTES: usize = 4096;

fn x509_decode(call: &Call<'_>) -> Returned {
    call.host.budget().spend(1_000 + call.text(0).len())?;
    let (_, pem) =
        parse_x509_pem(call.text(0).trim_start().as_bytes()).map_err(|_| call.error("the text is not PEM"))?;
    let fields = match pem.label.as_str() {
        "CERTIFICATE" => certificate(&X509Certificate::from_der(&pem.contents).map_err(|error| call.error(error))?.1),
        "CERTIFICATE REQUEST" => {
            request(&X509CertificationRequest::from_der(&pem.contents).map_err(|error| call.error(error))?.1)
        }
        other => return Err(call.error(format!("a {other} is neither a CERTIFICATE nor a CERTIFICATE REQUEST"))),
    };
    Ok(fields.ok_or_else(|| call.error("the key is not RSA"))?.with(&["Raw"], bytes(&pem.contents)))
}

fn certificate(certificate: &X509Certificate<'_>) -> Option<Value> {
    let time = |time: ASN1Time| jiff::Timestamp::from_second(time.timestamp()).ok().map(utc);
    let extensions = certificate.extensions().iter().map(|extension| {
        object! { "Id": oid(&extension.oid), "Critical": extension.critical, "Value": bytes(extension.value) }
    });
    let own = object! {
        "Version": certificate.version().0 as usize + 1,
        "SerialNumber": certificate.raw_serial().iter().fold(0.0, |sum, byte| sum * 256.0 + f64::from(*byte)),
        "Issuer": name(certificate.issuer()),
        "RawIssuer": bytes(certificate.issuer().as_raw()),
        "RawTBSCertificate": bytes(certificate.tbs_certificate.as_ref()),
        "NotBefore": time(certificate.validity().not_before),
        "NotAfter": time(certificate.validity().not_after),
        "Signature": bytes(&certificate.signature_value.data),
        "Extensions": list(extensions),
        "BasicConstraintsValid": false, "IsCA": false, "MaxPathLen": 0, "MaxPathLenZero": false,
        "KeyUsage": 0, "ExtKeyUsage": Value::Null, "SubjectKeyId": Value::Null, "AuthorityKeyId": Value::Null,
    };
    let fields =
        common(certificate.subject(), certificate.public_key(), &certificate.signature_algorithm)?.merged(&own);
    Some(
        certificate
            .extensions()
            .iter()
            .fold(fields, |fields, found| fields.merged(&extension(found.parsed_extension()))),
    )
}

fn request(request: &X509CertificationRequest<'_>) -> Option<Value> {
    let info = &request.certification_request_info;
    let own = object! {
        "Version": info.version.0 as usize,
        "RawTBSCertificateRequest": bytes(info.raw),
        "Signature": bytes(&request.signature_value.data),
    };
    let fields = common(&info.subject, &info.subject_pki, &request.signature_algorithm)?.merged(&own);
    Some(
        request
            .requested_extensions()
            .into_iter()
            .flatten()
            .fold(fields, |fields, found| fields.merged(&extension(found))),
    )
}

fn common(
    subject: &X509Name<'_>,
    key: &SubjectPublicKeyInfo<'_>,
    signature: &AlgorithmIdentifier<'_>,
) -> Option<Value> {
    let PublicKey::RSA(rsa) = key.parsed().ok()? else { return None };
    let modulus = (rsa.modulus.len() <= MAX_MODULUS_BYTES).then(|| BigUint::from_bytes_be(rsa.modulus).to_string())?;
    let algorithm = match signature.algorithm.to_id_string().as_str() {
        "1.2.840.113549.1.1.4" => 2,
        "1.2.840.113549.1.1.5" => 3,
        "1.2.840.113549.1.1.11" => 4,
        "1.2.840.113549.1.1.12" => 5,
        "1.2.840.113549.1.1.13" => 6,
        "1.2.840.10045.4.3.2" => 10,
        "1.2.840.10045.4.3.3" => 11,
        "1.2.840.10045.4.3.4" => 12,
        "1.3.101.112" => 16,
        _ => 0,
    };
    let fields = object! {
        "Subject": name(subject),
        "RawSubject": bytes(subject.as_raw()),
        "RawSubjectPublicKeyInfo": bytes(key.raw),
        "PublicKey": object! { "N": modulus, "E": rsa.try_exponent().ok()? as f64 },
        "PublicKeyAlgorithm": 1,
        "SignatureAlgorithm": algorithm,
    };
    Some(fields.merged(&alternative_names(&[])))
}

/// The fields that an extension sets.
fn extension(extension: &ParsedExtension<'_>) -> Value {
    match extension {
        ParsedExtension::SubjectAlternativeName(names) => alternative_names(&names.general_names),
        ParsedExtension::BasicConstraints(constraints) => object! {
            "BasicConstraintsValid": true,
            "IsCA": constraints.ca,
            "MaxPathLen": constraints.path_len_constraint.map_or(-1, i64::from),
            "MaxPathLenZero": constraints.path_len_constraint == Some(0),
        },
        ParsedExtension::KeyUsage(usage) => object! { "KeyUsage": i64::from(usage.flags) },
        ParsedExtension::ExtendedKeyUsage(usage) => {
            let uses = [
                (0, usage.any),
                (1, usage.server_auth),
                (2, usage.client_auth),
                (3, usage.code_signing),
                (4, usage.email_protection),
                (8, usage.time_stamping),
                (9, usage.ocsp_signing),
            ];
            object! { "ExtKeyUsage": list(uses.into_iter().filter(|(_, is_set)| *is_set).map(|(code, _)| code.into())) }
        }
        ParsedExtension::SubjectKeyIdentifier(id) => object! { "SubjectKeyId": bytes(id.0) },
        ParsedExtension::AuthorityKeyIdentifier(id) => {
            object! { "AuthorityKeyId": id.key_identifier.as_ref().map(|id| bytes(id.0)) }
        }
        _ => Value::Object(Default::default()),
    }
}

fn alternative_names(names: &[GeneralName<'_>]) -> Value {
    let (mut hosts, mut emails, mut addresses, mut uris) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for name in names {
        match *name {
            GeneralName::DNSName(host) => hosts.push(host.into()),
            GeneralName::RFC822Name(email) => emails.push(email.into()),
            GeneralName::IPAddress(raw) => {
                let address = <[u8; 4]>::try_from(raw).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(raw).map(IpAddr::from));
                addresses.extend(address.ok().map(|address| address.to_string().into()));
            }
            GeneralName::URI(uri) => uris.extend(url::Url::parse(uri).ok().map(|uri| {
                object! { "Scheme": uri.scheme(), "Host": uri.authority(), "Path": uri.path(), "RawQuery": uri.query().unwrap_or_default() }
            })),
            _ => {}
        }
    }
    object! { "DNSNames": list(hosts), "EmailAddresses": list(emails), "IPAddresses": list(addresses), "URIs": list(uris) }
}

fn name(name: &X509Name<'_>) -> Value {
    let all = |number: u8| {
        let id = format!("2.5.4.{number}");
        let found = name.iter_attributes().filter(|attribute| attribute.attr_type().to_id_string() == id);
        list(found.filter_map(|attribute| attribute.as_str().ok()).map(Value::from))
    };
    let last = |number: u8| all(number).items().last().cloned().unwrap_or_else(|| "".into());
    let names = name
        .iter_attributes()
        .map(|attribute| object! { "Type": oid(attribute.attr_type()), "Value": attribute.as_str().ok() });
    object! {
        "CommonName": last(3), "SerialNumber": last(5), "Country": all(6), "Locality": all(7), "Province": all(8),
        "StreetAddress": all(9), "Organization": all(10), "OrganizationalUnit": all(11), "PostalCode": all(17),
        "Names": list(names), "ExtraNames": Value::Null,
    }
}

fn oid(oid: &Oid<'_>) -> Value {
    Value::array(oid.iter().into_iter().flatten().map(|arc| arc as f64))
}

fn bytes(raw: &[u8]) -> Value {
    STANDARD.encode(raw).into()
}

/// Go writes an empty list as null.
fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Some(Value::array(items)).filter(|list| !list.is_empty()).into()
}
